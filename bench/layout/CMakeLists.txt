neap_add_suite(layout SLOW SOURCES layout.cpp)
target_compile_definitions(bench-layout PRIVATE NEAP_COMMAND="$<TARGET_FILE:neap-command>")
add_dependencies(bench-layout neap-command)
