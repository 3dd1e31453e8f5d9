set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER musl-gcc)
set(NEAP_ONLY_C ON) # Debian has no C++ library for musl
