# Under a sanitizer these targets only hook its heap, which example/count_allocations tests.
if(NEAP_SANITIZE OR NOT TARGET neap::malloc)
    return()
endif()
add_compile_options(-fno-builtin) # or the compiler drops an allocation whose block is never used
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)

if(NOT NEAP_ONLY_C)
    neap_add_test(operators SOURCES operators.cpp LIBRARIES neap::malloc)
endif()
if(CMAKE_CROSSCOMPILING)
    return()
endif()

# ---- neap::count

neap_add_test(calls SOURCES calls.cpp LIBRARIES neap::count)
neap_add_test(static_cxx_library SOURCES calls.cpp LIBRARIES neap::count -static-libstdc++)
neap_add_test(own_operator_new SOURCES own_operator_new.cpp LIBRARIES neap::count)

find_library(MIMALLOC mimalloc REQUIRED)
add_test(NAME malloc/under_mimalloc COMMAND test-malloc-calls)
set_tests_properties(malloc/under_mimalloc PROPERTIES ENVIRONMENT LD_PRELOAD=${MIMALLOC})

# ---- neap::malloc, linked

foreach(name functions memory lifetimes scopes)
    neap_add_test(${name} SOURCES ${name}.c LIBRARIES neap::malloc)
    target_compile_definitions(test-malloc-${name} PRIVATE _GNU_SOURCE)
endforeach()
set_property(TEST malloc/lifetimes APPEND PROPERTY ENVIRONMENT NEAP_MALLOC_MAX=1.5G)
neap_add_test(replaced_new SOURCES replaced_new.cpp LIBRARIES neap::malloc)
if(NOT BUILD_SHARED_LIBS)
    neap_add_test(operators_of_static_library SOURCES operators.cpp LIBRARIES neap::malloc -static-libstdc++)
endif()

# ---- neap::malloc, preloaded

foreach(name operators replaced_new)
    neap_add_test(preloaded_${name} SOURCES ${name}.cpp LIBRARIES ${CMAKE_DL_LIBS})
    target_compile_definitions(test-malloc-preloaded_${name} PRIVATE IS_PRELOADED)
    add_dependencies(test-malloc-preloaded_${name} neap-malloc-preload)
    set_property(TEST malloc/preloaded_${name} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:neap-malloc-preload>)
endforeach()

if(TARGET neap-command AND NEAP_CHECKS)
    add_executable(malloc-game game.c)
    target_link_libraries(malloc-game PRIVATE neap::neap)
    add_executable(malloc-linked-game game.c)
    target_link_libraries(malloc-linked-game PRIVATE neap::malloc)
    add_library(malloc-plugin MODULE plugin.cpp)
    add_test(NAME malloc/run COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:neap-command>
        $<TARGET_FILE:malloc-game> $<TARGET_FILE:malloc-linked-game> $<TARGET_FILE:malloc-plugin>)
    set_tests_properties(malloc/run PROPERTIES ENVIRONMENT "NEAP_CHECKS=;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endif()
