// Allocates under each kind of stack frame, and prints the stack above the allocating function as glibc's
// backtrace sees it.
#include "subject.h"

#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <stdalign.h>
#include <sys/mman.h>
#include <ucontext.h>

#define FRAME static __attribute__((noinline))

enum { BYTES = 4242, MAX_DEPTH = 64 };

static volatile size_t unknown = 100;

FRAME void allocate(void) {
    void *addresses[MAX_DEPTH];
    int depth = backtrace(addresses, MAX_DEPTH);
    for (int i = 1; i < depth; i++) {
        struct dl_find_object module;
        CHECK(_dl_find_object(addresses[i], &module) == 0);
        printf(" %zx", (size_t)addresses[i] - module.dlfo_link_map->l_addr);
    }
    puts("");
    free(malloc(BYTES));
}

FRAME void use(volatile void *locals, void (*next)(void)) {
    *(volatile char *)locals = 0;
    next();
}

FRAME void large(void) {
    char locals[300000];
    use(locals, allocate);
}

FRAME void variable(void) {
    use(alloca(unknown), large);
}

FRAME void aligned(void) {
    alignas(256) char locals[256];
    use(locals, variable);
}

FRAME void aligned_and_variable(void) {
    alignas(256) volatile char locals[256];
    locals[unknown] = 0;
    use(alloca(unknown + (size_t)locals[unknown]), aligned);
}

FRAME void recurse(unsigned depth) {
    if (depth)
        recurse(depth - 1);
    else
        allocate();
    unknown = 100;
}

static int compare(const void *a, const void *b) {
    aligned_and_variable();
    return *(const int *)a - *(const int *)b;
}

static void *work(void *unused) {
    variable();
    return unused;
}

static void shapes(void) {
    for (int twice = 0; twice < 2; twice++) // the second time from the cache
        qsort((int[]){2, 1}, 2, sizeof(int), compare);
    recurse(200);
    pthread_t worker;
    CHECK(pthread_create(&worker, NULL, work, NULL) == 0);
    pthread_join(worker, NULL);
}

static unsigned long seed = 1;

// Takes a random way down, so that each stack shares a part of any length with the one before.
FRAME void wander(unsigned depth) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    unsigned choice = (unsigned)(seed >> 59);
    if (depth == 0 || choice == 0)
        allocate();
    if (depth == 0)
        return;
    if (choice < 8) {
        *(volatile char *)alloca(16 * choice + 1) = 0;
        wander(depth - 1);
    } else {
        wander(depth - 1);
    }
    if (choice == 31)
        wander(depth / 2);
    unknown = 100;
}

FRAME void wander_below(unsigned depth, unsigned more) {
    if (depth)
        wander_below(depth - 1, more);
    else
        wander(more);
    unknown = 100;
}

static void random_shapes(void) {
    for (unsigned round = 0; round < 400; round++)
        wander_below(round % 150, round * 7 % 60);
}

#ifdef __x86_64__ // elsewhere the unwinder trusts the tables
static void allocate_quietly(void) {
    free(malloc(BYTES));
}

// Its table claims a frame of 64 KiB, which reaches past the top of the fiber's stack.
void lying_frame(void (*next)(void));
__asm__(".pushsection .text\n.globl lying_frame\nlying_frame: .cfi_startproc\n"
        "sub $8, %rsp\n.cfi_def_cfa_offset 65536\ncall *%rdi\nadd $8, %rsp\nret\n.cfi_endproc\n.popsection");

static void run_fiber(void) {
    lying_frame(allocate_quietly);
}

static void fiber(void) {
    enum { STACK = 16 << 10, GUARD = 128 << 10 };
    char *stack = mmap(NULL, STACK + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(stack, STACK, PROT_READ | PROT_WRITE) == 0);
    ucontext_t inside, outside;
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    inside.uc_link = &outside;
    makecontext(&inside, run_fiber, 0);
    CHECK(swapcontext(&outside, &inside) == 0);
}
#endif

int main(int argc, char **argv) {
    SCENE(shapes);
    SCENE(random_shapes);
#ifdef __x86_64__
    SCENE(fiber);
#endif
    return 1;
}
