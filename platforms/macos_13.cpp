// Apple's libc++ has <memory_resource> for every target, but a program that uses it cannot start before
// macOS 14. So neap.hpp must leave its resources out, and this name free.
#include <neap/neap.hpp>

namespace neap {
int heap_resource;
}
