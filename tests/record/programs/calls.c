// Heap calls of known counts. Frame 0 is the start-up.
#include "graphics.h"
#include "subject.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void __libc_free(void *block);

static volatile size_t too_much = SIZE_MAX / 2;

static void family(void) {
    end_frame();
    void *blocks[] = {malloc(1),
                      calloc(2, 3),
                      realloc(NULL, 7),
                      aligned_alloc(64, 128),
                      memalign(32, 9),
                      valloc(10),
                      pvalloc(11),
                      reallocarray(NULL, 3, 4),
                      NULL};
    CHECK(posix_memalign(&blocks[8], 256, 13) == 0);
    blocks[0] = realloc(blocks[0], 1000000);
    blocks[1] = reallocarray(blocks[1], 5, 3);
    blocks[2] = realloc(blocks[2], 0); // NOLINT(*.UnixAPI): glibc frees it
    for (int i = 0; i < 9; i++)
        free(blocks[i]);
    end_frame();
    __libc_free(__libc_malloc(14));
    end_frame();
}

// NOLINTBEGIN(*.Malloc): these requests fail
static void failures(void) {
    end_frame();
    void *block = malloc(1);
    void *volatile same = block;
    errno = 0;
    CHECK(!malloc(too_much) && errno == ENOMEM);
    CHECK(!calloc(too_much, 4) && !realloc(same, too_much) && !reallocarray(same, too_much + 1, 2));
    void *unchanged = &block;
    CHECK(posix_memalign(&unchanged, 3, 8) == EINVAL && unchanged == &block);
    errno = EDOM;
    free(block);
    free(malloc(2));
    CHECK(errno == EDOM);
    end_frame();
}
// NOLINTEND(*.Malloc)

// Finds a function in a file's own table of symbols, past the loader's.
static void *unwrapped(const char *name) {
    Dl_info libc;
    CHECK(dladdr(__extension__(void *) getpid, &libc));
    char line[200];
    snprintf(line, sizeof line, "nm -D %s | grep ' %s@'", libc.dli_fname, name);
    FILE *found = popen(line, "r");
    CHECK(found && fgets(line, sizeof line, found) && pclose(found) == 0);
    return (char *)libc.dli_fbase + strtoul(line, NULL, 16);
}

static void unseen(void) {
    __typeof__(&malloc) unwatched_malloc = AS(malloc, unwrapped("malloc"));
    __typeof__(&free) unwatched_free = AS(free, unwrapped("free"));
    end_frame();
    free(unwatched_malloc(100));
    free(realloc(unwatched_malloc(100), 200));
    unwatched_free(malloc(300));
    free(malloc(300)); // NOLINT(*.Malloc): the first was freed
    end_frame();
}

enum { THREADS = 4, ROUNDS = 30000 };

// Each block is resized and freed by whichever thread takes it. It has 1 byte, then 500.
static void *trade_blocks(void *slot) {
    for (int i = 0; i < ROUNDS; i++)
        free(realloc(atomic_exchange((_Atomic(void *) *)slot, malloc(1)), 500));
    return NULL;
}

static void threads(void) {
    _Atomic(void *) slot = malloc(1);
    pthread_t workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&workers[i], NULL, trade_blocks, (void *)&slot) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
    free(realloc(slot, 500));
}

static void costs(void) {
    enum { PAGES = 300, PAGE = 4096 };
    char *pages = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    end_frame();
    for (int i = 0; i < PAGES; i++)
        pages[i * PAGE] = 1;
    usleep(20000);
    end_frame();
    for (int i = 0; i < 100000; i++)
        free(malloc(8));
    end_frame();
}

int main(int argc, char **argv) {
    SCENE(family);
    SCENE(failures);
    SCENE(unseen);
    SCENE(threads);
    SCENE(costs);
    return 1;
}
