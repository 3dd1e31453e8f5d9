add_test(NAME bench/pages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pages)
