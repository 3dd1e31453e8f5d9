# A sanitizer and Valgrind each put in a malloc of their own, which knows no scopes.
if(TARGET neap::malloc AND NOT NEAP_SANITIZE)
    neap_add_example(malloc_scopes SOURCES main.cpp LIBRARIES neap::malloc)
endif()
