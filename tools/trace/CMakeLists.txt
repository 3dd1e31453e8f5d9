add_library(neap-trace STATIC chunk.c fingerprint.c matcher.c number_map.c read_reports.c reader.c writer.c)
target_link_libraries(neap-trace PUBLIC neap-tools-common PRIVATE PkgConfig::libzstd)
