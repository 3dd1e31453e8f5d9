# Usage: cmake -D OUT=FOLDER -P cmake/amalgamate.cmake
# Writes the library as neap.h and neap.c, and beside them each header that neap.h does not include.
cmake_minimum_required(VERSION 3.21)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
include(${CMAKE_CURRENT_LIST_DIR}/PrivateNames.cmake)
set(own_include "\n#include (<neap/[^>]+>|\"[^\"]+\")[^\n]*")

# Appends a file to `text` after the files of neap that it includes, unless it is in `taken` already.
function(take path)
    if(path IN_LIST taken)
        return()
    endif()
    list(APPEND taken ${path})
    file(READ ${root}/${path} content)
    string(REGEX MATCHALL "\n#include (<neap/[^>]+>|\"[^\"]+\")" includes "\n${content}")
    foreach(include IN LISTS includes)
        string(REGEX MATCH "[<\"](.*)[>\"]" match ${include})
        set(name ${CMAKE_MATCH_1})
        if(match MATCHES "^<")
            set(included include/${name})
        else()
            cmake_path(REPLACE_FILENAME path ${name} OUTPUT_VARIABLE included)
            cmake_path(NORMAL_PATH included)
        endif()
        take(${included})
    endforeach()
    string(REGEX REPLACE "${own_include}" "" content "\n${content}")
    string(REGEX REPLACE "\n\n\n+" "\n\n" content "${content}")
    set(text "${text}\n// ======== ${path} ========${content}" PARENT_SCOPE)
    set(taken ${taken} PARENT_SCOPE)
endfunction()

function(take_all pattern)
    file(GLOB paths RELATIVE ${root} ${root}/${pattern})
    foreach(path IN LISTS paths)
        take(${path})
    endforeach()
    set(text "${text}" PARENT_SCOPE)
    set(taken ${taken} PARENT_SCOPE)
endfunction()

function(write name)
    file(READ ${root}/LICENSE licence)
    file(WRITE ${OUT}/${name} "/* ${name}, generated from neap's sources: make changes there.\n\n${licence}*/\n${text}")
endfunction()

take(include/neap/neap.h)
write(neap.h)
set(in_neap_h ${taken})
set(neap_h "${text}")

set(cpp_end include/neap/detail/end.hpp)
file(GLOB others RELATIVE ${root}/include/neap ${root}/include/neap/*.* ${root}/include/neap/adapters/*.h)
foreach(other IN LISTS others)
    if(NOT include/neap/${other} IN_LIST in_neap_h)
        string(REGEX REPLACE "[^/]+/" "../" up ${other})
        cmake_path(REPLACE_FILENAME up neap.h)
        set(text "#include \"${up}\"\n")
        set(taken ${in_neap_h} ${cpp_end}) # one end for the whole file, as there is one begin
        take(include/neap/${other})
        if(other MATCHES "\\.hpp$")
            list(REMOVE_ITEM taken ${cpp_end})
            take(${cpp_end})
        endif()
        write(${other})
    endif()
endforeach()

# The platform comes before any system header. The files that include those come last, since their macros
# are many.
set(text "")
set(taken ${in_neap_h})
take(src/os/platform.h)
set(platform "${text}")
set(text "")
foreach(folder core linear items fit containers trace trace/x86_64 telemetry)
    take_all(src/${folder}/*.c)
endforeach()
string(APPEND text "\n#if NEAP_HAS_CHECKS\n")
take_all(src/checks/*.c)
string(APPEND text "#endif\n")
take_all(src/os/*.c)
neap_keep_names_private(text "${neap_h}")
set(text "#ifdef __cplusplus
#error \"neap.c is C11. Compile it as C, in a file of its own, and link it with the C++ code.\"
#else
${platform}
#include \"neap.h\"

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored \"-Wunused-function\" // inline ones, which it passes over only in a header
#endif
NEAP_ALLOW_PADDING_
${text}
NEAP_END_ALLOW_PADDING_
#ifdef __clang__
#pragma clang diagnostic pop
#endif
#endif
")
write(neap.c)
