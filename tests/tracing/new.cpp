// neap::malloc reports to a program's own trace. On Linux, programs.c reads such traces whole.
#include "support/test.h"

#include <neap/trace.h>

namespace {

size_t written;

bool count_bytes(const void *, size_t size, void *) {
    written += size;
    return true;
}

void take_blocks(int count) {
    for (int i = 0; i < count; i++) {
        int *volatile block = new int(i);
        delete block;
    }
}

size_t trace_size_with(int blocks) {
    written = 0;
    assert_int_equal(neap_trace_start_with(count_bytes, nullptr, nullptr, 0), NEAP_OK);
    take_blocks(blocks);
    neap_trace_stop();
    return written;
}

// An alloc takes 5 bytes of a trace and a free 3, if their addresses repeat.
TEST(each_new_and_delete_is_reported_while_there_is_a_trace) {
    take_blocks(100);
    size_t few = trace_size_with(1);
    take_blocks(100);
    assert_in_range(trace_size_with(1001) - few, 8000 - 200, 8000 + 1000);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {cmocka_unit_test(each_new_and_delete_is_reported_while_there_is_a_trace)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
