if(NOT TARGET combat)
    return()
endif()

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/suites/demo
    CONTENT "#!/bin/sh\nexec '${CMAKE_CURRENT_SOURCE_DIR}/run' '$<TARGET_FILE_DIR:combat>' \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
