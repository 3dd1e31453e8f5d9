#include "../frozen.h"

#include <cstring>
#include <neap/cpp/desc.hpp>
#include <neap/cpp/slots.hpp>

int main() {
    const char *why = nullptr;
    neap::slots<int> locked(1, neap::desc("enemies").flags(NEAP_LOCKED).why(&why));
    EXPECT(!locked && std::strstr(why, "NEAP_LOCKED"));
    EXPECT(static_cast<const neap_desc &>(neap::desc().seed(7)).seed == 7);
}
