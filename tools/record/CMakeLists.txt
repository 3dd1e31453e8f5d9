if(NOT TARGET neap-preload)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c linux/*.c)
add_library(neap-record OBJECT ${sources})
get_target_property(folder neap-preload NEAP_FOLDER_FROM_COMMAND)
get_target_property(processor_folder neap-preload NEAP_PROCESSOR_FOLDER)
target_compile_definitions(neap-record PRIVATE
    PRELOAD_FROM_COMMAND="${folder}/$<TARGET_FILE_NAME:neap-preload>")
target_include_directories(neap-record PRIVATE ${processor_folder})
target_link_libraries(neap-record PRIVATE neap-analysis neap-launch neap-ring neap-trace PkgConfig::libdw PkgConfig::libelf)
target_link_libraries(neap-command PRIVATE neap-record)
add_dependencies(neap-command neap-preload)
