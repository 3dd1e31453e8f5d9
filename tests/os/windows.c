// What neap does through Win32: reserve and commit, thread exit, and the check for stale pointers.
#include "support/fixtures.h"

#include <neap/neap.h>
#include <stdlib.h>
#include <windows.h>

static DWORD state_of(const void *page) {
    MEMORY_BASIC_INFORMATION about;
    require(VirtualQuery(page, &about, sizeof about));
    return about.State;
}

TEST(an_arena_reserves_then_commits_then_gives_back) {
    neap_arena arena;
    require_ok(neap_arena_init(&arena, &(neap_desc){.size = 64 * KIB, .max_size = 4 * MIB}));
    unsigned char *base = filled_block(&arena, 1, 1, 0);
    assert_int_equal(state_of(base + 64 * KIB - 1), MEM_COMMIT);
    assert_int_equal(state_of(base + MIB), MEM_RESERVE);
    filled_block(&arena, MIB, 1, 0);
    assert_int_equal(state_of(base + MIB), MEM_COMMIT);
    neap_arena_reset(&arena);
    neap_arena_trim(&arena, 0);
    assert_int_equal(state_of(base), MEM_RESERVE);
    neap_arena_destroy(&arena);
    assert_int_equal(state_of(base + MIB), MEM_FREE);
}

typedef struct {
    void *home, *block;
    DWORD error_after, state_after_fiber;
} scratch_use;

static void WINAPI use_scratch_in_fiber(void *context) {
    scratch_use *use = context;
    use->block = neap_arena_alloc(neap_scratch_arena(neap_thread_scratch(), NULL), 100, 1);
    SetLastError(ERROR_DISK_FULL);
    neap_thread_scratch();
    use->error_after = GetLastError();
    SwitchToFiber(use->home);
}

static DWORD WINAPI run_and_delete_a_fiber(void *context) {
    scratch_use *use = context;
    use->home = ConvertThreadToFiber(NULL);
    void *fiber = CreateFiber(0, use_scratch_in_fiber, use);
    SwitchToFiber(fiber);
    DeleteFiber(fiber);
    use->state_after_fiber = state_of(use->block);
    return 0;
}

TEST(scratch_goes_with_its_thread_and_not_with_a_fiber) {
    scratch_use use = {0};
    HANDLE thread = CreateThread(NULL, 0, run_and_delete_a_fiber, &use, 0, NULL);
    require(thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && use.block);
    assert_int_equal(use.error_after, ERROR_DISK_FULL);
    assert_int_equal(use.state_after_fiber, MEM_COMMIT);
    assert_int_equal(state_of(use.block), MEM_FREE);
}

static DWORD first_free_tls_slot(void) {
    DWORD slot = TlsAlloc();
    require(TlsFree(slot));
    return slot;
}

TEST(a_reloaded_dll_gives_its_tls_slot_back) {
    HMODULE linked = GetModuleHandleA("libneap.dll");
    only_if(linked);
    char path[MAX_PATH];
    require(GetModuleFileNameA(linked, path, sizeof path) && CopyFileA(path, "reloaded.dll", FALSE));
    const DWORD before = first_free_tls_slot();
    for (int i = 0; i < 3; i++) {
        HMODULE copy = LoadLibraryA(".\\reloaded.dll");
        require(copy);
        neap_scratch *(*thread_scratch)(void) =
            (neap_scratch * (*)(void))(void (*)(void))GetProcAddress(copy, "neap_thread_scratch");
        require(thread_scratch && neap_scratch_stats(thread_scratch()).capacity != 0);
        assert_int_not_equal(first_free_tls_slot(), before);
        require(FreeLibrary(copy));
        assert_int_equal(first_free_tls_slot(), before);
    }
}

// ---- Faults, each in a process of its own ----------------------------------------------------------------

enum { ABORTED = 3, OWN_HANDLER_RAN = 42 };

static LONG WINAPI own_handler(EXCEPTION_POINTERS *exception) {
    (void)exception;
    ExitProcess(OWN_HANDLER_RAN);
}

static int commit_bug(const char *bug) {
    SetUnhandledExceptionFilter(own_handler);
    neap_arena arena;
    neap_arena_init(&arena, &(neap_desc){.name = "frame", .size = MIB, .checks = NEAP_CHECK_STALE});
    volatile char *block = neap_arena_alloc(&arena, 1, 1);
    neap_arena_reset(&arena);
    if (strcmp(bug, "foreign") == 0)
        block = VirtualAlloc(NULL, 1, MEM_RESERVE, PAGE_NOACCESS);
    if (strcmp(bug, "read") == 0)
        return *block;
    *block = 1;
    return 0;
}

static void expect_of_child(const char *bug, int status, const char *first_line) {
    char program[MAX_PATH], command[2 * MAX_PATH], said[400] = "";
    require(GetModuleFileNameA(NULL, program, sizeof program));
    snprintf(command, sizeof command, "\"%s\" %s 2>&1", program, bug);
    FILE *child = _popen(command, "r");
    require(child);
    fread(said, 1, sizeof said - 1, child);
    assert_int_equal(_pclose(child), status);
    said[strcspn(said, "\n")] = '\0';
    assert_string_equal(said, first_line);
}

TEST(a_stale_access_is_named_and_any_other_fault_goes_to_the_program) {
    expect_of_child("read", ABORTED, "neap: arena \"frame\": read of a block from frame 0 in frame 1.");
    expect_of_child("write", ABORTED, "neap: arena \"frame\": write to a block from frame 0 in frame 1.");
    expect_of_child("foreign", OWN_HANDLER_RAN, "");
}

int main(int argc, char **argv) {
    if (argc == 2)
        return commit_bug(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_reserves_then_commits_then_gives_back),
        cmocka_unit_test(scratch_goes_with_its_thread_and_not_with_a_fiber),
        cmocka_unit_test(a_reloaded_dll_gives_its_tls_slot_back),
        cmocka_unit_test(a_stale_access_is_named_and_any_other_fault_goes_to_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
