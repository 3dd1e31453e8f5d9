# These tests run compilers and linkers, which ThreadSanitizer would only repeat slowly.
if(NOT TARGET neap-preload OR NEAP_SANITIZE MATCHES thread)
    return()
endif()

foreach(name files foreign languages linkers servers)
    neap_add_test(${name} SOURCES ${name}.c workbench.c LIBRARIES test-report-support neap-symbols)
endforeach()
