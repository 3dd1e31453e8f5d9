# A unity build includes neap.c among the game's own files, where `round_up` or `ALWAYS_INLINE` may mean something
# else. So neap.c renames all that it declares, and hides the game's macros until its own end.

# Words that games and debug heaps define as macros, and that may be a variable or a call in neap.c.
set(neap_common_macros alloc calloc cast count defer delete emit free function global internal local malloc new null
    persist realloc release resize signals slots stats swap unused)

# Sets `variables` to what `code` declares at file scope, types and enumerators included, and `macros` to what it
# defines. It relies on the project's format. tests/headers/unity compares the result with a real parser's.
function(neap_find_private_names code)
    set(name "[A-Za-z_][A-Za-z0-9_]*")
    string(REGEX REPLACE "'([^'\\\n]|\\\\.)'|\"([^\"\\\n]|\\\\.)*\"|//[^\n]*" "" code "${code}")
    string(REGEX REPLACE "[[;]" "=" code "${code}") # a CMake list cannot hold these
    string(REPLACE "]" "" code "${code}")

    string(REGEX MATCHALL "\n#define ${name}" macros "${code}")
    list(TRANSFORM macros REPLACE "\n#define " "")

    string(REGEX MATCHALL "${name}##bits\\(" atomics "${code}")
    string(REPLACE "##bits" 32 found "${atomics}")
    string(REPLACE "##bits" 64 atomics "${atomics}")
    list(APPEND found ${atomics})

    string(REPLACE "\\\n" "" code "${code}")
    string(REGEX REPLACE "\n(#|extern )[^\n]*" "" code "${code}")
    string(REGEX MATCHALL "enum[^{}()=]*{[^}]*" enums "${code}")
    string(REGEX MATCHALL "[{,][ \n]*${name}" enumerators "${enums}")

    # With bodies, parameters and initial values gone, a declared name is one that stands before punctuation.
    string(REGEX REPLACE "\\(\\*(const )?(${name})\\)" "\\2" code "${code}")
    set(before "")
    while(NOT code STREQUAL before)
        set(before "${code}")
        string(REGEX REPLACE "{[^{}]*}|\\([^()]*\\)" "@" code "${code}")
    endwhile()
    string(REPLACE " __attribute__@" "" code "${code}")
    string(REGEX REPLACE " = [^=,]*" "=" code "${code}")
    string(REGEX MATCHALL "${name} ?[=,@]" declared "${code}")

    string(REGEX MATCHALL "${name}" variables "${found};${enumerators};${declared}")
    list(REMOVE_ITEM variables ${macros} alignas enum struct union)
    foreach(names variables macros)
        list(FILTER ${names} EXCLUDE REGEX "^(_|neap_|NEAP_)")
        list(REMOVE_DUPLICATES ${names})
        set(${names} ${${names}} PARENT_SCOPE)
    endforeach()
endfunction()

# Wraps the code in the variable `source`, which follows the code in `header`.
function(neap_keep_names_private source header)
    set(code "${${source}}")
    neap_find_private_names("${code}")
    set(hidden ${variables} ${macros} ${neap_common_macros})
    list(REMOVE_DUPLICATES hidden)
    list(SORT hidden)
    string(REGEX REPLACE "//[^\n]*" "" header "${header}")
    string(REGEX REPLACE "[ *]([A-Za-z0-9_]+)[[;,]" " \\1@" header "${header}")
    string(REGEX MATCHALL "[A-Za-z0-9_]+@" fields "${header}")
    string(REGEX MATCHALL "[.>][A-Za-z0-9_]+" accessed "${code}")
    list(TRANSFORM accessed REPLACE "^.(.*)$" "\\1@")
    list(REMOVE_DUPLICATES fields)
    list(REMOVE_DUPLICATES accessed)
    set(begin "\n// ======== Keeps neap's private names apart from those of a unity build ========\n")
    set(end "\n// ======== Gives those names back ========\n")
    foreach(name IN LISTS hidden)
        string(APPEND begin "#pragma push_macro(\"${name}\")\n#undef ${name}\n")
        string(APPEND end "#undef ${name}\n#pragma pop_macro(\"${name}\")\n")
        if(NOT name IN_LIST variables)
            continue()
        elseif("${name}@" IN_LIST fields AND "${name}@" IN_LIST accessed)
            # A public field has this name too, and a macro would rename both.
            string(REGEX REPLACE "([^A-Za-z0-9_.>])${name}\\(" "\\1neap_c_${name}(" code "${code}")
        else()
            string(APPEND begin "#define ${name} neap_c_${name}\n")
        endif()
    endforeach()
    set(${source} "${begin}${code}${end}" PARENT_SCOPE)
endfunction()
