// C++ for a C program to load, so that the C++ library is not among the process's global names.
#include <cstddef>
#include <cstdint>
#include <new>

extern "C" int catches_bad_alloc() {
    volatile std::size_t vast = SIZE_MAX / 4;
    try {
        operator delete(operator new(vast));
    } catch (const std::bad_alloc &) {
        std::set_new_handler([] { throw std::bad_alloc(); });
        return operator new(vast, std::nothrow) == nullptr;
    }
    return 0;
}
