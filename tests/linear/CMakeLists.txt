neap_add_tests(*.c)
add_subdirectory(records)
