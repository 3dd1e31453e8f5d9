if(NOT TARGET neap-preload)
    return()
endif()

# For each suite that plays games.
add_library(bench-games STATIC games.cpp stage.cpp)
target_link_libraries(bench-games PUBLIC bench-harness neap-trace)
target_compile_definitions(bench-games
    PUBLIC NEAP_COMMAND="$<TARGET_FILE:neap-command>"
    PRIVATE GAMES="${CMAKE_CURRENT_SOURCE_DIR}" SHADER_CACHE="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(bench-games neap-command)
