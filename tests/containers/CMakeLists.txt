neap_add_tests(*.c)
foreach(name array map)
    # gcc notes that it passed a widely aligned struct in another way before version 4.6.
    target_compile_options(test-containers-${name} PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-psabi>)
endforeach()
if(CMAKE_CROSSCOMPILING)
    return()
endif()

find_package(nlohmann_json REQUIRED)
neap_add_test(bound SOURCES bound.cpp)
neap_add_test(json SOURCES json.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_compile_options(test-containers-json PRIVATE -O0) # which compiles in a third of the time

foreach(name allocators bound)
    add_test(NAME containers/${name}/checked COMMAND test-containers-${name})
    set_tests_properties(containers/${name}/checked PROPERTIES ENVIRONMENT NEAP_CHECKS=all)
endforeach()

add_library(test-containers-game MODULE game.cpp)
target_link_libraries(test-containers-game PRIVATE neap::neap)
neap_add_test(reload SOURCES reload.cpp LIBRARIES ${CMAKE_DL_LIBS})
add_dependencies(test-containers-reload test-containers-game)
target_compile_definitions(test-containers-reload PRIVATE GAME_LIBRARY="$<TARGET_FILE:test-containers-game>")
