// Every form of new and delete, in frame 1; then a failure, in frame 2. Also built as a plugin.
#include "graphics.h"
#include "subject.h"

#include <new>

extern "C" __attribute__((weak)) int own_allocator_calls;
extern "C" void use_operators();

static bool skips_failure;

static void every_form() {
    const std::align_val_t align{64};
    operator delete(operator new(1));
    operator delete(operator new(2), 2);
    operator delete(operator new(3, std::nothrow), std::nothrow);
    operator delete(operator new(4, align), align);
    operator delete(operator new(5, align), 5, align);
    operator delete(operator new(6, align, std::nothrow), align, std::nothrow);
    operator delete[](operator new[](7));
    operator delete[](operator new[](8), 8);
    operator delete[](operator new[](9, std::nothrow), std::nothrow);
    operator delete[](operator new[](10, align), align);
    operator delete[](operator new[](11, align), 11, align);
    operator delete[](operator new[](12, align, std::nothrow), align, std::nothrow);
}

static void failure() {
    static volatile size_t too_much = SIZE_MAX / 2;
    static bool handled;
    std::set_new_handler([] {
        handled = true;
        std::set_new_handler(nullptr);
    });
    bool thrown = false;
    try {
        operator delete(operator new(too_much));
    } catch (const std::bad_alloc &) {
        thrown = true;
    }
    CHECK(handled && thrown);
    operator delete(operator new(too_much, std::nothrow));
    operator delete(operator new(13));
}

void use_operators() {
    end_frame();
    every_form();
    end_frame();
    if (&own_allocator_calls)
        CHECK(own_allocator_calls == 24);
    else if (!skips_failure)
        failure();
    end_frame();
}

// An argument leaves the failure out, as not every allocator throws.
int main(int argc, char **) {
    skips_failure = argc > 1;
    use_operators();
}
