# The writer is all in its header, for programs that can link nothing.
add_library(neap-ring STATIC reader.c)
target_include_directories(neap-ring PUBLIC .. ${PROJECT_SOURCE_DIR}/src/os)
