// The decoder agrees with objdump, and a patched function's moved start does what it did.
#include "patch.h"
#include "decode.h"
#include "support/recording.h"

#include <sys/mman.h>

typedef int function(int argument);

enum { AREA = 4096, STUB_AT = 2048 };

// Returns the function as the stub runs it once its start is gone, or NULL if it is refused.
static function *moved(const uint8_t *code, size_t code_size, size_t function_size) {
    static uint8_t *area;
    if (!area)
        area = mmap(NULL, AREA, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(area != MAP_FAILED);
    memcpy(area, code, code_size);
    patch plan;
    if (!plan_patch(area, function_size, 0, area + STUB_AT, &plan))
        return NULL;
    memcpy(area, plan.jump, plan.jump_size);
    return (function *)plan.original;
}

#define MOVED(function_size, ...)                                                                            \
    moved((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}), function_size)

// The line is "ADDRESS:<tab>BYTES<tab>TEXT". Returns 1 if the decoder knows the instruction.
static unsigned compare_with_line(const char *line) {
    g_auto(GStrv) fields = g_strsplit(line, "\t", 3);
    if (g_strv_length(fields) < 3 || strstr(fields[2], "(bad)"))
        return 0;
    uint8_t code[32] = {0};
    unsigned size = 0;
    for (const char *at = fields[1]; g_ascii_isxdigit(*at); at += 3)
        code[size++] = (uint8_t)strtoul(at, NULL, 16);
    instruction found;
    if (!decode(code, &found))
        return 0;
    bool is_relative = found.distance_at && !found.is_branch;
    if (found.size != size || is_relative != (strstr(fields[2], "(%rip)") != NULL))
        fail_msg("%s", line);
    return 1;
}

TEST(instructions_have_the_sizes_that_objdump_gives) {
    const recording *run =
        run_line("objdump -d --insn-width=15 \"$(ldd /bin/sh | grep -o '/[^ ]*/libc.so[^ ]*')\"");
    unsigned lines = 0, known = 0;
    char *rest = run->out + strlen(run->out);
    for (char *line = run->out, *end; (end = memchr(line, '\n', (size_t)(rest - line)));
         line = end + 1, lines++) {
        *end = '\0';
        known += compare_with_line(line);
    }
    assert_in_range(known, MAX(lines * 8 / 10, 100000), lines);
}

TEST(moved_instructions_keep_their_targets) {
    // mov 1(%rip), %eax; ret; 42
    assert_int_equal(MOVED(7, 0x8b, 0x05, 1, 0, 0, 0, 0xc3, 42, 0, 0, 0)(0), 42);
    // test %edi, %edi; jz 1f; mov %edi, %eax; ret; 1: mov $9, %eax; ret
    function *branch = MOVED(13, 0x85, 0xff, 0x74, 3, 0x89, 0xf8, 0xc3, 0xb8, 9, 0, 0, 0, 0xc3);
    assert_int_equal(branch(5), 5);
    assert_int_equal(branch(0), 9);
    // push %rbx; call 1f; pop %rbx; inc %eax; ret; 1: mov %edi, %eax; ret
    assert_int_equal(MOVED(10, 0x53, 0xe8, 4, 0, 0, 0, 0x5b, 0xff, 0xc0, 0xc3, 0x89, 0xf8, 0xc3)(7), 8);
    // mov %edi, %eax; ret; then padding
    assert_int_equal(MOVED(3, 0x89, 0xf8, 0xc3, 0x66, 0x90)(3), 3);
}

TEST(what_cannot_be_moved_is_refused) {
    assert_null(MOVED(3, 0x89, 0xf8, 0xc3, 0x31, 0xc0, 0xc3)); // the next function follows at once
    assert_null(MOVED(6, 0x90, 0xff, 0xcf, 0x7f, 0xfc, 0xc3)); // a loop goes back into the start
    assert_null(MOVED(6, 0xcc, 0x90, 0x90, 0x90, 0x90, 0xc3)); // a debugger's breakpoint
    assert_null(MOVED(6, 0xc5, 0xf8, 0x77, 0x90, 0x90, 0xc3)); // AVX
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_have_the_sizes_that_objdump_gives),
        cmocka_unit_test(moved_instructions_keep_their_targets),
        cmocka_unit_test(what_cannot_be_moved_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
