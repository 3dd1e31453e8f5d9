if(NOT TARGET neap-preload)
    return()
endif()

add_library(bench-frame-meter MODULE frame_meter.c)
target_compile_definitions(bench-frame-meter PRIVATE _GNU_SOURCE)
target_link_libraries(bench-frame-meter PRIVATE ${CMAKE_DL_LIBS})
add_library(bench-as-mimalloc MODULE as_mimalloc.c)
target_compile_options(bench-as-mimalloc PRIVATE -fno-builtin -fno-plt)

neap_add_suite(malloc SLOW SOURCES malloc.cpp traces.cpp threads.cpp whole_games.cpp play.cpp LIBRARIES bench-games)
target_compile_definitions(bench-malloc PRIVATE
    GAME_CACHE="${PROJECT_SOURCE_DIR}/build/games"
    FRAME_METER="$<TARGET_FILE:bench-frame-meter>" AS_MIMALLOC="$<TARGET_FILE:bench-as-mimalloc>")
add_dependencies(bench-malloc bench-frame-meter bench-as-mimalloc)
if(TARGET neap-malloc-preload)
    add_dependencies(bench-malloc neap-malloc-preload)
endif()
