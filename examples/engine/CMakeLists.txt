pkg_check_modules(bullet REQUIRED IMPORTED_TARGET GLOBAL bullet)

# Hidden, because gcc makes a visible inline variable a unique symbol, which keeps its library loaded for good.
add_library(example-engine-game MODULE game.cpp)
target_link_libraries(example-engine-game PRIVATE neap::neap)
set_target_properties(example-engine-game PROPERTIES OUTPUT_NAME game CXX_VISIBILITY_PRESET hidden)

neap_add_example(engine SOURCES main.cpp LIBRARIES PkgConfig::bullet ${CMAKE_DL_LIBS})
target_compile_definitions(example-engine PRIVATE GAME_LIBRARY="$<TARGET_FILE:example-engine-game>")
add_dependencies(example-engine example-engine-game)
