// A patched function's moved start does what it did.
#include "patch.h"
#include "support/test.h"

#include <string.h>
#include <sys/mman.h>

typedef uintptr_t function(uintptr_t argument);

enum { AREA = 3 << 16, CODE_AT = 1 << 16, STUB_AT = 64 };

static uint8_t *area;

// Returns the function as the stub runs it once its start is gone, or NULL if it is refused.
static function *moved(const uint32_t *code, size_t size) {
    if (!area)
        area = mmap(NULL, AREA, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(area != MAP_FAILED);
    memcpy(area + CODE_AT, code, size);
    patch plan;
    if (!plan_patch(area + CODE_AT, size, 0, area + STUB_AT, &plan))
        return NULL;
    memcpy(area + CODE_AT, plan.jump, plan.jump_size);
    __builtin___clear_cache((char *)area, (char *)area + AREA);
    return (function *)plan.original;
}

#define MOVED(...) moved((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))
#define RET 0xd65f03c0
#define RETURN_9 0xd2800120, RET

TEST(moved_instructions_keep_their_targets) {
    assert_int_equal(MOVED(0x91000400, RET)(7), 8);           // add x0, x0, 1
    assert_int_equal(MOVED(0x14000002, RET, RETURN_9)(7), 9); // b past the return
    function *if_zero = MOVED(0xb4000040, RET, RETURN_9);     // cbz x0, the same
    assert_int_equal(if_zero(5), 5);
    assert_int_equal(if_zero(0), 9);
    function *if_odd = MOVED(0x37000040, RET, RETURN_9); // tbnz w0, 0, the same
    assert_int_equal(if_odd(4), 4);
    assert_int_equal(if_odd(5), 9);
    uintptr_t start = (uintptr_t)area + CODE_AT;
    assert_int_equal(MOVED(0x70ffffe0, RET)(0), start - 1);    // adr x0, . - 1
    assert_int_equal(MOVED(0xf0ffffe0, RET)(0), start - 4096); // adrp x0, the page before
}

TEST(what_cannot_be_moved_is_refused) {
    assert_null(MOVED(0x94000001, RET));             // bl
    assert_null(MOVED(0xd63f0020, RET));             // blr x1
    assert_null(MOVED(0x58000040, RET, 0, 0));       // ldr x0, . + 8
    assert_null(MOVED(0xd4200000, RET));             // a debugger's breakpoint
    assert_null(MOVED(0x71000400, 0x54ffffec, RET)); // a loop goes back to the start
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moved_instructions_keep_their_targets),
        cmocka_unit_test(what_cannot_be_moved_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
