if(NOT TARGET neap-preload)
    return()
endif()

add_executable(trace-blocks blocks.cpp)
target_link_libraries(trace-blocks PRIVATE neap::neap Threads::Threads)
neap_add_suite(trace SOURCES trace.cpp LIBRARIES bench-games)
add_dependencies(bench-trace trace-blocks)

# Tracy starts threads as it is loaded, so it gets a program of its own.
find_package(Tracy QUIET HINTS ${PROJECT_SOURCE_DIR}/build/peers-tracy)
if(Tracy_FOUND)
    add_executable(trace-blocks-tracy blocks.cpp)
    target_link_libraries(trace-blocks-tracy PRIVATE neap::neap Threads::Threads Tracy::TracyClient)
    target_link_options(trace-blocks-tracy PRIVATE LINKER:--export-dynamic-symbol=socket)
    add_dependencies(bench-trace trace-blocks-tracy)
    set(with_tracy $<TARGET_FILE:trace-blocks-tracy>)
endif()
target_compile_definitions(bench-trace PRIVATE BLOCKS="$<TARGET_FILE:trace-blocks>" BLOCKS_WITH_TRACY="${with_tracy}")
