include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(_dl_find_object dlfcn.h NEAP_HAS_DL_FIND_OBJECT)
check_symbol_exists(__x86_64__ "" NEAP_IS_X86_64)
check_symbol_exists(__AARCH64EL__ "" NEAP_IS_AARCH64)
if(NOT NEAP_HAS_DL_FIND_OBJECT OR NOT (NEAP_IS_X86_64 OR NEAP_IS_AARCH64))
    message(STATUS "Leaving out neap record, which needs x86-64 or AArch64, and glibc 2.35 or later")
    return()
endif()
if(NEAP_IS_X86_64)
    set(processor x86_64)
    set(unwinder ${PROJECT_SOURCE_DIR}/src/trace/x86_64)
    set(processor_options -mprfchw)
else()
    set(processor aarch64)
    set(unwinder aarch64)
    # The atomics' helpers have a constructor, which may run after this library's.
    set(processor_options -mno-outline-atomics -fno-omit-frame-pointer)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c linux/*.c ${processor}/*.c ${unwinder}/*.c)
add_library(neap-preload MODULE ${sources})
target_compile_definitions(neap-preload PRIVATE _GNU_SOURCE NEAP_HAS_OWN_UNWINDER=1)
target_include_directories(neap-preload PRIVATE . .. ${processor} ${unwinder} ${PROJECT_SOURCE_DIR}/src/os
    ${PROJECT_SOURCE_DIR}/include)
# It runs in other people's programs: without a sanitizer, and at full speed in any build. It leaves their
# vector registers alone, and calls no function of libc that they could replace.
target_compile_options(neap-preload PRIVATE -fno-sanitize=all -O2 -fno-lto -fasynchronous-unwind-tables
    -mgeneral-regs-only ${processor_options} -ffreestanding -fno-stack-protector -U_FORTIFY_SOURCE)
# Its constructor runs before all others, so that none of them can keep an address that is not yet wrapped.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/linux/exports.map)
target_link_options(neap-preload PRIVATE -fno-sanitize=all -nostartfiles -static-libgcc
    LINKER:-z,now,-z,defs,-z,initfirst,--version-script=${exports})
set_target_properties(neap-preload PROPERTIES C_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports})

# The build tree and the installed tree each have it at the same place from their command.
set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/neap)
cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR})
set_target_properties(neap-preload PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}/${folder}
    NEAP_FOLDER_FROM_COMMAND ${folder}
    NEAP_PROCESSOR_FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/${processor})
if(NEAP_INSTALL)
    install(TARGETS neap-preload DESTINATION ${CMAKE_INSTALL_LIBDIR}/neap)
endif()
