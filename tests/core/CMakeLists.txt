neap_add_tests(*.c)
