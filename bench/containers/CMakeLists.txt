find_package(absl QUIET)
neap_add_suite(containers SOURCES containers.cpp LIBRARIES $<TARGET_NAME_IF_EXISTS:absl::flat_hash_map>)
target_compile_definitions(bench-containers PRIVATE HAVE_ABSEIL=$<BOOL:${absl_FOUND}>)

# Boost has its flat map from version 1.81. See bench/fetch-peers.
find_path(BOOST_FLAT_INCLUDE boost/unordered/unordered_flat_map.hpp HINTS ${PROJECT_SOURCE_DIR}/build/peers-boost/include)
target_compile_definitions(bench-containers PRIVATE HAVE_BOOST_FLAT=$<BOOL:${BOOST_FLAT_INCLUDE}>)
if(BOOST_FLAT_INCLUDE)
    target_include_directories(bench-containers SYSTEM BEFORE PRIVATE ${BOOST_FLAT_INCLUDE})
endif()
