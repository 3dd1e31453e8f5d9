neap_add_tests(*.c EXCEPT stress)
if(NOT NEAP_WASM)
    neap_add_test(stress SOURCES stress.c)
endif()

# The reader is built again here, for libFuzzer's coverage. Its sanitizers do not mix with the one for threads.
if(CMAKE_C_COMPILER_ID STREQUAL Clang AND NOT NEAP_SANITIZE MATCHES thread
        AND NOT NEAP_AMALGAMATED AND NOT CMAKE_CROSSCOMPILING)
    add_executable(fuzz-records fuzz/reader.c ${PROJECT_SOURCE_DIR}/src/linear/records_packed.c)
    target_link_libraries(fuzz-records PRIVATE neap::neap)
    set(fuzzing -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_compile_options(fuzz-records PRIVATE ${fuzzing})
    target_link_options(fuzz-records PRIVATE ${fuzzing})
    set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/version1.bin,${CMAKE_CURRENT_SOURCE_DIR}/version1-wide.bin)
    add_test(NAME records/fuzz COMMAND fuzz-records -seed=1 -runs=300000 -max_len=256 -seed_inputs=${seeds})
endif()
