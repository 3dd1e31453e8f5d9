# Each folder holds the programs of one release, which are never edited once it is out. What is new since goes in the
# folder of the next. The presets gcc, clang and two-files make their warnings errors.
add_compile_options(-Wno-missing-field-initializers) # a struct may gain fields
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c */*.cpp)
foreach(program IN LISTS programs)
    string(REGEX REPLACE "(.*)/(.*)\\..*" "\\1-\\2" name ${program})
    if(name MATCHES "-cuda$")
        neap_add_test(${name} SOURCES ${program} LIBRARIES cuda-emulator)
    elseif(name MATCHES "malloc$")
        if(TARGET neap::malloc AND NOT NEAP_SANITIZE) # a sanitizer keeps its own malloc
            neap_add_test(${name} SOURCES ${program} LIBRARIES neap::malloc)
        endif()
    elseif(NOT name MATCHES "-count$")
        neap_add_test(${name} SOURCES ${program})
    elseif(TARGET neap::count)
        neap_add_test(${name} SOURCES ${program} LIBRARIES neap::count)
    endif()
endforeach()

add_test(NAME interface/all-frozen COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/all-frozen)
if(BUILD_SHARED_LIBS AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT NEAP_SANITIZE)
    add_test(NAME interface/exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare-exports $<TARGET_FILE:neap>)
endif()
