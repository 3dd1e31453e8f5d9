neap_add_test(agreement SOURCES agreement.c)
neap_add_test(page_size SOURCES page_size.c)
if(WIN32)
    neap_add_test(windows SOURCES windows.c)
elseif(NEAP_WASM)
    neap_add_test(no_pages SOURCES no_pages.c)
    set_target_properties(test-os-no_pages PROPERTIES NEAP_WITHOUT_PAGES ON)
elseif(NOT CMAKE_CROSSCOMPILING)
    neap_add_test(refused_advice SOURCES refused_advice.c)
    neap_add_test(fork SOURCES fork.c)
endif()
if(NEAP_SANITIZE MATCHES address)
    neap_add_test(reachable_buffer SOURCES reachable_buffer.c)
endif()
if(CMAKE_CROSSCOMPILING OR NEAP_SANITIZE)
    return()
endif()

neap_add_test(few_addresses SOURCES few_addresses.c)

# The scratch's own tests, with thread-locals that are freed as a thread starts to exit, as on macOS.
if(CMAKE_C_COMPILER_ID STREQUAL Clang AND NOT BUILD_SHARED_LIBS AND NOT NEAP_AMALGAMATED)
    neap_add_test(emulated_tls SOURCES ../linear/scratch.c ${PROJECT_SOURCE_DIR}/src/os/posix.c)
    target_compile_options(test-os-emulated_tls PRIVATE -femulated-tls)
    set_property(TEST os/emulated_tls APPEND PROPERTY ENVIRONMENT MALLOC_PERTURB_=165)
endif()

if(CMAKE_C_COMPILER_ID STREQUAL GNU) # Valgrind 3.19 cannot read clang's debug information
    add_test(NAME os/dhat_is_silent
        COMMAND valgrind --quiet --tool=dhat --dhat-out-file=dhat.json $<TARGET_FILE:example-pool>)
    set_tests_properties(os/dhat_is_silent PROPERTIES ENVIRONMENT NEAP_CHECKS=all FAIL_REGULAR_EXPRESSION Warning)
endif()
