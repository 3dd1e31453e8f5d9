neap_add_tests(*.c)
# gcc notes that it passed a widely aligned struct in another way before version 4.6.
target_compile_options(test-items-table_typed PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-psabi>)

# The figures of docs/cache.md. Valgrind 3.19 cannot read clang's debug information.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE MATCHES ^Rel AND CMAKE_SIZEOF_VOID_P EQUAL 8
        AND NOT NEAP_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME items/table_misses COMMAND ${PROJECT_SOURCE_DIR}/bench/cache/misses $<TARGET_FILE:example-hot_cold>)
    set_tests_properties(items/table_misses PROPERTIES
        PASS_REGULAR_EXPRESSION "fly_split +75[0-9][0-9][0-9] misses.*fly_whole +150[0-9][0-9][0-9] misses")
endif()
