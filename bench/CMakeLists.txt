pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(bench-harness STATIC ${sources})
target_include_directories(bench-harness PUBLIC .)
target_link_libraries(bench-harness PUBLIC neap::neap text-trace Threads::Threads PRIVATE PkgConfig::jansson ${CMAKE_DL_LIBS})
target_compile_definitions(bench-harness PRIVATE PEER_LIBRARIES="${PROJECT_SOURCE_DIR}/build/peers/lib")
target_compile_definitions(bench-harness PRIVATE
    NEAP_MALLOC_LIBRARY="${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/neap/libneap-malloc.so")
# Where a loop happens to start moves its time by a tenth or more, so every contender's starts alike.
target_compile_options(bench-harness PUBLIC $<$<COMPILE_LANGUAGE:C,CXX>:-falign-functions=64 -falign-loops=64>)

# Each suite sees HAVE_NAME as 1 or 0 for each peer.
function(neap_find_peer name header)
    find_path(${name}_INCLUDE ${header} HINTS ${PROJECT_SOURCE_DIR}/build/peers/include PATH_SUFFIXES ${ARGN})
    target_compile_definitions(bench-harness PUBLIC HAVE_${name}=$<BOOL:${${name}_INCLUDE}>)
    if(${name}_INCLUDE)
        target_include_directories(bench-harness SYSTEM PUBLIC ${${name}_INCLUDE})
    endif()
endfunction()

neap_find_peer(BOOST boost/pool/pool.hpp)
neap_find_peer(ENTT entt/entity/storage.hpp)
neap_find_peer(VMA vk_mem_alloc.h vma)

pkg_check_modules(apr IMPORTED_TARGET apr-1)
find_package(foonathan_memory QUIET)
target_compile_definitions(bench-harness PUBLIC
    HAVE_APR=$<BOOL:${apr_FOUND}> HAVE_FOONATHAN=$<BOOL:${foonathan_memory_FOUND}>)
target_link_libraries(bench-harness PUBLIC
    $<TARGET_NAME_IF_EXISTS:PkgConfig::apr> $<TARGET_NAME_IF_EXISTS:foonathan_memory>)

# Builds the target bench-NAME, which bench/run finds as suites/NAME. A SLOW suite takes minutes, mostly in other
# people's programs, so bench/run finds it only in gcc's build.
function(neap_add_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 suite SLOW "" "SOURCES;LIBRARIES")
    add_executable(bench-${name} ${suite_SOURCES})
    target_link_libraries(bench-${name} PRIVATE bench-harness ${suite_LIBRARIES})
    if(NOT suite_SLOW OR CMAKE_C_COMPILER_ID STREQUAL GNU)
        set_target_properties(bench-${name} PROPERTIES
            OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/suites)
    endif()
endfunction()

# A file in suites/ is a suite. One that needs more has a folder beside it.
file(GLOB sources CONFIGURE_DEPENDS suites/*.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    neap_add_suite(${name} SOURCES ${source})
endforeach()
neap_add_subdirectories()
