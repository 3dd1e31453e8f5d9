neap_add_tests(*.c)
if(NOT CMAKE_CROSSCOMPILING)
    neap_add_tests(*.cpp)
endif()
# gcc notes that it passed a widely aligned struct in another way before version 4.6.
target_compile_options(test-items-table_typed PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-psabi>)

# The figures of docs/cache.md. Valgrind 3.19 cannot read clang's debug information.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE MATCHES ^Rel AND CMAKE_SIZEOF_VOID_P EQUAL 8
        AND NOT NEAP_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME items/table_misses COMMAND ${PROJECT_SOURCE_DIR}/bench/cache/misses $<TARGET_FILE:example-hot_cold>)
    set_tests_properties(items/table_misses PROPERTIES
        PASS_REGULAR_EXPRESSION "fly_split +75[0-9][0-9][0-9] misses.*fly_whole +150[0-9][0-9][0-9] misses")
endif()

# The readers are built again here, for libFuzzer's coverage. Its sanitizers do not mix with the one for threads.
if(CMAKE_C_COMPILER_ID STREQUAL Clang AND NOT NEAP_SANITIZE MATCHES thread
        AND NOT NEAP_AMALGAMATED AND NOT CMAKE_CROSSCOMPILING)
    file(GLOB library CONFIGURE_DEPENDS
        ${PROJECT_SOURCE_DIR}/src/os/*.c ${PROJECT_SOURCE_DIR}/src/core/*.c ${PROJECT_SOURCE_DIR}/src/items/*.c)
    add_executable(fuzz-saves saves/fuzz.c ${library})
    target_include_directories(fuzz-saves PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_compile_definitions(fuzz-saves PRIVATE NEAP_NO_CHECKS)
    target_link_libraries(fuzz-saves PRIVATE Threads::Threads)
    set(fuzzing -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_compile_options(fuzz-saves PRIVATE ${fuzzing})
    target_link_options(fuzz-saves PRIVATE ${fuzzing})
    file(GLOB seeds ${CMAKE_CURRENT_SOURCE_DIR}/saves/*.bin)
    list(JOIN seeds , seeds)
    add_test(NAME items/fuzz_saves COMMAND fuzz-saves -seed=1 -runs=100000 -max_len=1024 -seed_inputs=${seeds})
endif()
