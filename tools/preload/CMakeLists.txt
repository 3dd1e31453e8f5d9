include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(_dl_find_object dlfcn.h NEAP_HAS_DL_FIND_OBJECT)
check_symbol_exists(__x86_64__ "" NEAP_IS_X86_64)
if(NOT NEAP_HAS_DL_FIND_OBJECT OR NOT NEAP_IS_X86_64)
    message(STATUS "Leaving out neap record, which needs x86-64 and glibc 2.35 or later")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(neap-preload MODULE ${sources})
target_compile_definitions(neap-preload PRIVATE _GNU_SOURCE)
target_include_directories(neap-preload PUBLIC ${PROJECT_SOURCE_DIR}/src/os)
# It runs in other people's programs: without a sanitizer, and at full speed in any build. Exceptions unwind
# through it, its malloc is not the built-in one, and the linker must see the names that its assembly uses.
target_compile_options(neap-preload PRIVATE -fno-sanitize=all -O2 -fexceptions -fno-builtin -fno-lto)
# tools/record/library.c rebuilds the System V hash table.
target_link_options(neap-preload PRIVATE -fno-sanitize=all LINKER:-z,now,-z,defs,--hash-style=sysv)
set_target_properties(neap-preload PROPERTIES C_VISIBILITY_PRESET hidden)

# The build tree and the installed tree each have it at the same place from their command.
set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/neap)
cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR})
set_target_properties(neap-preload PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}/${folder}
    NEAP_FOLDER_FROM_COMMAND ${folder})
if(NEAP_INSTALL)
    install(TARGETS neap-preload DESTINATION ${CMAKE_INSTALL_LIBDIR}/neap)
endif()
