# Under a sanitizer neap::count only hooks its heap, which example/count_allocations tests.
if(NEAP_SANITIZE OR NOT TARGET neap::count)
    return()
endif()
add_compile_options(-fno-builtin) # or the compiler drops an allocation whose block is never used

neap_add_test(calls SOURCES calls.cpp LIBRARIES neap::count)
neap_add_test(static_cxx_library SOURCES calls.cpp LIBRARIES neap::count -static-libstdc++)
neap_add_test(own_operator_new SOURCES own_operator_new.cpp LIBRARIES neap::count)

find_library(MIMALLOC mimalloc REQUIRED)
add_test(NAME malloc/under_mimalloc COMMAND test-malloc-calls)
set_tests_properties(malloc/under_mimalloc PROPERTIES ENVIRONMENT LD_PRELOAD=${MIMALLOC})
