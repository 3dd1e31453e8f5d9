if(TARGET neap::malloc AND NOT NEAP_SANITIZE) # a sanitizer keeps its own malloc
    neap_add_example(malloc_scopes SOURCES main.cpp LIBRARIES neap::malloc)
endif()
