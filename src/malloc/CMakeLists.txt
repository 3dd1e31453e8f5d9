# The targets that stand in for malloc. Each is linked apart from neap::neap.
set(os ${CMAKE_CURRENT_SOURCE_DIR}/../os)

# neap::malloc calls names that a shared libneap hides, so it then brings a copy of what it needs.
function(neap_copy_library_into target)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN} ../trace/*.c ../trace/*/*.c)
    if(NEAP_CHECKS)
        file(GLOB checks CONFIGURE_DEPENDS ../checks/*.c)
    endif()
    target_sources(${target} PRIVATE ${sources} ${checks})
endfunction()

function(neap_compile_as_malloc target)
    target_include_directories(${target} BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_compile_features(${target} PRIVATE c_std_11)
    if(NOT NEAP_CHECKS)
        target_compile_definitions(${target} PRIVATE NEAP_NO_CHECKS)
    endif()
    set_target_properties(${target} PROPERTIES
        C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

file(GLOB malloc_sources CONFIGURE_DEPENDS *.c)
list(FILTER malloc_sources EXCLUDE REGEX /count.c$)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # std::bad_alloc unwinds through these, and the compiler must not take their malloc for the built-in one.
    set(stand_in_options -funwind-tables -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free)

    add_library(neap-count STATIC count.c)
    add_library(neap::count ALIAS neap-count)
    set_target_properties(neap-count PROPERTIES EXPORT_NAME count POSITION_INDEPENDENT_CODE ON)
    target_compile_options(neap-count PRIVATE -fexceptions -fno-builtin)
    target_link_libraries(neap-count PUBLIC neap ${CMAKE_DL_LIBS})
    # Links it even into a program that names none of its symbols.
    target_link_options(neap-count INTERFACE LINKER:-u,neap_count_heap_calls)

    list(APPEND malloc_sources linux/functions.c linux/operators.c ${os}/for_malloc/linux.c)

    # As a shared library it runs in other people's programs: without a sanitizer, and at full speed in any build.
    add_library(neap-malloc-objects OBJECT EXCLUDE_FROM_ALL ${malloc_sources})
    neap_compile_as_malloc(neap-malloc-objects)
    neap_copy_library_into(neap-malloc-objects ../os/*.c ../core/*.c ../fit/heap*.c ../linear/arena.c)
    target_compile_definitions(neap-malloc-objects PRIVATE NEAP_MALLOC_IS_SHARED)
    target_compile_options(neap-malloc-objects PRIVATE ${stand_in_options}
        -fno-sanitize=all -O2 -fno-lto -fno-plt -ftls-model=initial-exec -ffunction-sections)

    function(neap_add_shared_malloc target type)
        set(exports ${CMAKE_CURRENT_SOURCE_DIR}/linux/exports.map)
        add_library(${target} ${type} $<TARGET_OBJECTS:neap-malloc-objects>)
        target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
        target_link_options(${target} PRIVATE -fno-sanitize=all
            LINKER:-z,now,-z,defs,-z,nodelete,--gc-sections,--version-script=${exports})
        set_target_properties(${target} PROPERTIES OUTPUT_NAME neap-malloc LINKER_LANGUAGE C LINK_DEPENDS ${exports})
    endfunction()

    if(BUILD_SHARED_LIBS)
        neap_add_shared_malloc(neap-malloc SHARED)
        set_target_properties(neap-malloc PROPERTIES
            VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
        # Links it even into a program that names none of its symbols.
        target_link_options(neap-malloc INTERFACE LINKER:--no-as-needed)
    else()
        add_library(neap-malloc STATIC ${malloc_sources})
        neap_compile_as_malloc(neap-malloc)
        target_compile_options(neap-malloc PRIVATE ${stand_in_options} -fno-lto)
        target_link_options(neap-malloc INTERFACE LINKER:-u,neap_malloc_start_)
    endif()
    target_link_libraries(neap-malloc PUBLIC neap)

    # For `neap run` and LD_PRELOAD. The build tree and the installed tree each have it at the same place from
    # their command.
    if(PROJECT_IS_TOP_LEVEL OR NEAP_BUILD_TOOLS)
        neap_add_shared_malloc(neap-malloc-preload MODULE)
        set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/neap)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR})
        set_target_properties(neap-malloc-preload PROPERTIES
            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}/${folder}
            NEAP_FOLDER_FROM_COMMAND ${folder})
        if(NEAP_INSTALL)
            install(TARGETS neap-malloc-preload DESTINATION ${CMAKE_INSTALL_LIBDIR}/neap)
        endif()
    endif()
elseif(WIN32 AND CMAKE_CXX_COMPILER_LOADED)
    add_library(neap-malloc STATIC ${malloc_sources} windows/start.c windows/operators.cpp ${os}/for_malloc/windows.c)
    neap_compile_as_malloc(neap-malloc)
    target_compile_features(neap-malloc PRIVATE cxx_std_17)
    target_link_libraries(neap-malloc PUBLIC neap)
    if(BUILD_SHARED_LIBS)
        neap_copy_library_into(neap-malloc ../os/*.c ../core/*.c ../linear/*.c ../items/*.c ../fit/*.c ../telemetry/*.c)
    endif()
    if(MSVC)
        target_compile_options(neap-malloc PRIVATE /wd4324 /wd4200) # padded for alignas; an array of any length
    else() # a C++ library in a DLL would hand neap's blocks to its own operator delete
        target_link_options(neap-malloc INTERFACE -static-libstdc++)
    endif()
endif()

if(TARGET neap-malloc)
    add_library(neap::malloc ALIAS neap-malloc)
    set_target_properties(neap-malloc PROPERTIES EXPORT_NAME malloc)
    if(NOT PROJECT_IS_TOP_LEVEL AND NOT NEAP_INSTALL)
        set_target_properties(neap-malloc PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endif()
