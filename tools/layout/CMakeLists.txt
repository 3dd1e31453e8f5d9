file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(neap-layout OBJECT ${sources})
target_link_libraries(neap-layout PUBLIC neap-symbols)
target_link_libraries(neap-command PRIVATE neap-layout)
