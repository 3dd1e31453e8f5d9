# What `neap record` and `neap run` share: both preload a library into a program.
add_library(neap-launch STATIC library.c program.c)
target_link_libraries(neap-launch PUBLIC neap-tools-common PRIVATE PkgConfig::libelf)
