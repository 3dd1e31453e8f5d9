if(NOT TARGET neap-trace)
    return()
endif()

add_library(trace-testing STATIC support/describe.c)
target_link_libraries(trace-testing PUBLIC neap-trace PkgConfig::libzstd)
neap_add_tests(*.c LIBRARIES trace-testing)

# The reader is compiled again, with coverage for libFuzzer, which does not link with ThreadSanitizer's runtime.
if(CMAKE_C_COMPILER_ID STREQUAL Clang AND NOT NEAP_SANITIZE MATCHES thread)
    set(trace ${PROJECT_SOURCE_DIR}/tools/trace)
    add_executable(fuzz-trace-reader fuzz/reader.c support/describe.c ${trace}/chunk.c ${trace}/matcher.c
        ${trace}/number_map.c ${trace}/read_reports.c ${trace}/reader.c)
    target_compile_options(fuzz-trace-reader PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz-trace-reader PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz-trace-reader PRIVATE neap-tools-common PkgConfig::libzstd)
    add_test(NAME trace/fuzz COMMAND fuzz-trace-reader -seed=1 -runs=4000 -max_len=2048 -malloc_limit_mb=16
        -seed_inputs=${CMAKE_CURRENT_SOURCE_DIR}/version1.neap,${CMAKE_CURRENT_SOURCE_DIR}/version2.neap,${CMAKE_CURRENT_SOURCE_DIR}/own.neap)
endif()
