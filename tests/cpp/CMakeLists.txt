neap_add_test(arenas SOURCES arenas.cpp)
neap_add_test(containers SOURCES containers.cpp)
neap_add_test(standard SOURCES standard.cpp)
neap_add_test(overflow SOURCES overflow.cpp)
neap_add_test(no_exceptions SOURCES no_exceptions.cpp)
target_compile_options(test-cpp-no_exceptions PRIVATE -fno-exceptions -fno-rtti)

foreach(name arenas overflow containers standard no_exceptions)
    add_test(NAME cpp/${name}/checked COMMAND test-cpp-${name})
    set_tests_properties(cpp/${name}/checked PROPERTIES ENVIRONMENT NEAP_CHECKS=all)
endforeach()

if(NEAP_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

neap_add_test(instructions SOURCES instructions.cpp)
target_compile_options(test-cpp-instructions PRIVATE -O2) # whatever the build type

# no_exceptions.cpp uses every type, so it also stands for a user's program under other standards.
set(compile ${CMAKE_CXX_COMPILER} -fsyntax-only -I${PROJECT_SOURCE_DIR}/include -Werror -Wall -Wextra -Wpedantic
    -Wshadow -Wconversion -Wsign-conversion -Wcast-qual -Wcast-align -Wundef -Wold-style-cast
    -Wzero-as-null-pointer-constant -Wextra-semi -Wnon-virtual-dtor -Woverloaded-virtual)
foreach(standard c++17 c++20 c++2b)
    add_test(NAME cpp/${standard} COMMAND ${compile} -std=${standard} -isystem ${PROJECT_SOURCE_DIR}/tests
        ${cmocka_CFLAGS} ${CMAKE_CURRENT_SOURCE_DIR}/no_exceptions.cpp)
endforeach()

# mistakes.cpp must not compile with `mistake` defined, and the compiler must give this reason.
function(neap_add_cpp_mistake mistake reason)
    string(TOLOWER cpp/refuses_${mistake} name)
    add_test(NAME ${name} COMMAND ${compile} -std=c++17 -D${mistake} ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp)
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${reason}" ENVIRONMENT LC_ALL=C)
endfunction()

neap_add_cpp_mistake(MAKE_WITH_DESTRUCTOR "make never runs a destructor")
neap_add_cpp_mistake(ARRAY_WITH_DESTRUCTOR "make never runs a destructor")
neap_add_cpp_mistake(THROWING_MOVE "needs a noexcept move constructor")
neap_add_cpp_mistake(SNAPSHOT_OF_OBJECTS "copies its items as bytes")
