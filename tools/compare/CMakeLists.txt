add_library(neap-compare STATIC changes.c holders.c side.c stored_report.c)
target_link_libraries(neap-compare PUBLIC neap-analysis)
