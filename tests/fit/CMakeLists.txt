neap_add_tests(*.c EXCEPT heap_traces)
if(TARGET text-trace)
    neap_add_test(heap_traces SOURCES heap_traces.c LIBRARIES text-trace)
endif()
