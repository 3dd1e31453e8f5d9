add_test(NAME layers/includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/includes)
