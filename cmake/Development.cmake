# Settings for neap's own builds. None of them reaches a project that adds neap as a subdirectory.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(WASI OR EMSCRIPTEN)
    set(NEAP_WASM ON)
endif()

if(NEAP_BUILD_TESTS OR NEAP_BUILD_BENCH OR NEAP_BUILD_DEMO)
    if(NEAP_WASM) # which has no threads, and no C++ exceptions
        add_library(Threads::Threads INTERFACE IMPORTED)
    else()
        if(NOT NEAP_ONLY_C) # a toolchain file sets that
            enable_language(CXX)
        endif()
        find_package(Threads REQUIRED)
    endif()
    if(NOT CMAKE_CROSSCOMPILING)
        find_package(PkgConfig REQUIRED)
    endif()
endif()

if(NOT MSVC)
    set(warnings -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef)
    set(c_warnings -Wpedantic -Wstrict-prototypes -Wmissing-prototypes -Wvla)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>" "$<$<COMPILE_LANGUAGE:C>:${c_warnings}>")
endif()

if(NEAP_SANITIZE)
    set(sanitize -fsanitize=${NEAP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    if(NEAP_SANITIZE MATCHES thread) # the check probes memory through a pipe, in which TSan sees races
        list(APPEND sanitize -fno-sanitize=vptr)
    endif()
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${sanitize}>")
    add_link_options(${sanitize})
endif()

# Whatever writes a source or a header hangs on this target, so that the linter can have them without a build.
add_custom_target(generated)
