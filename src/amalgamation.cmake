# The target `amalgamation` writes the library as two files, into the folder ${amalgamation}.
set(amalgamation ${PROJECT_BINARY_DIR}/amalgamation)
set(script ${PROJECT_SOURCE_DIR}/cmake/amalgamate.cmake)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS *.c *.h ${PROJECT_SOURCE_DIR}/include/*)
file(GLOB outputs RELATIVE ${PROJECT_SOURCE_DIR}/include/neap ${PROJECT_SOURCE_DIR}/include/neap/adapters/*.h)
list(PREPEND outputs neap.c neap.h neap.hpp cuda.cuh)
list(TRANSFORM outputs PREPEND ${amalgamation}/)
add_custom_command(OUTPUT ${outputs} COMMENT "Generating neap.h and neap.c"
    COMMAND ${CMAKE_COMMAND} -D OUT=${amalgamation} -P ${script}
    DEPENDS ${inputs} ${script} ${PROJECT_SOURCE_DIR}/cmake/PrivateNames.cmake)
if(NEAP_INSTALL OR NEAP_AMALGAMATED)
    add_custom_target(amalgamation ALL DEPENDS ${amalgamation}/neap.c)
endif()

# So that a program which includes <neap/arena.h> builds against the two files.
if(NEAP_AMALGAMATED)
    set(amalgamation_by_usual_names ${PROJECT_BINARY_DIR}/amalgamation-include)
    file(GLOB_RECURSE names RELATIVE ${PROJECT_SOURCE_DIR}/include/neap ${PROJECT_SOURCE_DIR}/include/neap/*)
    foreach(name IN LISTS names)
        string(REGEX REPLACE "^(detail/)?[^/]*\\.h$" neap.h file ${name})
        string(REGEX REPLACE ".*\\.hpp$" neap.hpp file ${file})
        file(CONFIGURE OUTPUT ${amalgamation_by_usual_names}/neap/${name} CONTENT "#include \"${amalgamation}/${file}\"\n")
    endforeach()
endif()
