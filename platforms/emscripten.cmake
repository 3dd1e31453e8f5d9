execute_process(COMMAND em-config EMSCRIPTEN_ROOT OUTPUT_VARIABLE root OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
include(${root}/cmake/Modules/Platform/Emscripten.cmake)
# The code is optimised all the same. Linking at -O0 takes the system libraries that come already built.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-sALLOW_MEMORY_GROWTH -sSTACK_SIZE=8MB -sNODERAWFS -sEXIT_RUNTIME")
set(CMAKE_EXE_LINKER_FLAGS_RELEASE_INIT -O0)
