add_library(neap-trace STATIC chunk.c fingerprint.c number_map.c reader.c writer.c)
target_link_libraries(neap-trace PUBLIC neap-tools-common PRIVATE PkgConfig::libzstd)
