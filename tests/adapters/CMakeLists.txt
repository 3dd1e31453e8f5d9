# The examples have found Lua and Vulkan.
foreach(package imgui lua51 luajit sdl2 sqlite3 zlib)
    pkg_check_modules(adapted_${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

add_library(adapter-trials STATIC trials.c)
target_link_libraries(adapter-trials PUBLIC test-support)

neap_add_test(imgui SOURCES imgui.cpp LIBRARIES adapter-trials PkgConfig::adapted_imgui)
neap_add_test(lua SOURCES lua.c LIBRARIES adapter-trials PkgConfig::lua)
neap_add_test(lua51 SOURCES lua.c LIBRARIES adapter-trials PkgConfig::adapted_lua51)
neap_add_test(luajit SOURCES lua.c LIBRARIES adapter-trials PkgConfig::adapted_luajit)
neap_add_test(sdl2 SOURCES sdl2.c LIBRARIES adapter-trials PkgConfig::adapted_sdl2)
neap_add_test(sqlite SOURCES sqlite.c LIBRARIES adapter-trials PkgConfig::adapted_sqlite3)
neap_add_test(vulkan SOURCES vulkan.c LIBRARIES adapter-trials example-gpu)
neap_add_test(zlib SOURCES zlib.c LIBRARIES adapter-trials PkgConfig::adapted_zlib)

# Only the software driver, and not Mesa's layer that chooses among devices: how others bear a lack of memory is
# not neap's to test. Without it, the cases that need a device are skipped.
set(lavapipe /usr/share/vulkan/icd.d/lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json)
set_property(TEST adapters/vulkan APPEND PROPERTY ENVIRONMENT VK_ICD_FILENAMES=${lavapipe} NODEVICE_SELECT=1)
