#include "harness/mallocs.hpp"

#include <cstdlib>
#include <dlfcn.h>
#include <sys/mman.h>

namespace bench {

struct MallocPeer {
    const char *name, *library, *package;
    const char *alloc, *resize, *free, *alloc_aligned, *free_aligned;
    /// The variables that have it use huge pages and keep the memory that is freed.
    std::vector<std::pair<const char *, const char *>> tuning;
    bool lacks_huge_pages = false;
};

namespace {

// conda-forge's mimalloc 3 does not replace malloc: only its mi_ functions reach it.
// clang-format off
const MallocPeer MALLOC_PEERS[] = {
    {"glibc", nullptr, nullptr,
     "malloc", "realloc", "free", "aligned_alloc", "free",
     {{"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.top_pad=0x2000000:"
                         "glibc.malloc.trim_threshold=0x10000000000"}}},
    {"jemalloc", "libjemalloc.so.2", "libjemalloc2",
     "malloc", "realloc", "_ZdlPvm", "aligned_alloc", "free",
     {{"MALLOC_CONF", "thp:always,metadata_thp:always,dirty_decay_ms:-1,oversize_threshold:0,"
                      "lg_extent_max_active_fit:63"}}},
    {"mimalloc 2", "libmimalloc.so.2", "libmimalloc-dev",
     "mi_malloc", "mi_realloc", "mi_free", "mi_aligned_alloc", "mi_free",
     {{"MIMALLOC_LARGE_OS_PAGES", "1"}, {"MIMALLOC_ALLOW_DECOMMIT", "0"}}},
    {"mimalloc 3", "libmimalloc.so.3", "bench/fetch-peers",
     "mi_malloc", "mi_realloc", "mi_free", "mi_aligned_alloc", "mi_free",
     {{"MIMALLOC_PURGE_DELAY", "-1"}}},
    {"tcmalloc", "libtcmalloc_minimal.so.4", "libtcmalloc-minimal4",
     "tc_malloc", "tc_realloc", "tc_free_sized", "tc_memalign", "tc_free",
     {{"TCMALLOC_RELEASE_RATE", "0"}, {"TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD", "1099511627776"}}, true},
};

const MallocPeer OUR_MALLOC =
    {"neap malloc", NEAP_MALLOC_LIBRARY, "the target neap-malloc-preload",
     "malloc", "realloc", "free", "aligned_alloc", "free",
     {{"NEAP_MALLOC_RESIDENT", "512M"}}};
// clang-format on

template <class Function>
void find_entry(Function *&entry, const char *name) {
    entry = reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
    if (!entry)
        fail(std::string("no function ") + name);
}

// For a malloc that has no such setting. It serves later requests from this block, which is never touched.
void give_huge_pages(const Malloc &malloc) {
    constexpr size_t BYTES = size_t(1) << 30;
    void *block = malloc.alloc_aligned(size_t(2) << 20, BYTES);
    if (!block)
        fail("no room for a malloc's huge pages");
    madvise(block, BYTES, MADV_HUGEPAGE);
    malloc.free_aligned(block);
}

} // namespace

Row &Row::add_mallocs(const Body &body) {
    for (const MallocPeer &peer : MALLOC_PEERS)
        add(peer.name, body);
    return *this;
}

const MallocPeer &malloc_of(const Contender &contender) {
    for (const MallocPeer &peer : MALLOC_PEERS)
        if (contender.name == peer.name)
            return peer;
    return contender.name == OUR_MALLOC.name ? OUR_MALLOC : MALLOC_PEERS[0];
}

std::string missing_package(const MallocPeer &peer) {
    if (!peer.library)
        return "";
    // The loader only warns of a library that it cannot preload, and dlopen here would disturb this process.
    setenv("PEER_LIBRARIES", PEER_LIBRARIES, 1);
    std::string test = std::string("test -z \"$(LD_LIBRARY_PATH=$PEER_LIBRARIES LD_PRELOAD=") + peer.library +
                       " env true 2>&1)\"";
    return std::system(test.c_str()) == 0 ? "" : peer.package;
}

void prepare_malloc(const MallocPeer &peer, bool is_tuned) {
    if (peer.library) {
        setenv("LD_LIBRARY_PATH", PEER_LIBRARIES, 1);
        setenv("LD_PRELOAD", peer.library, 1);
    }
    if (is_tuned)
        for (auto [variable, value] : peer.tuning)
            setenv(variable, value, 1);
}

Malloc start_malloc(const MallocPeer &peer, bool is_tuned) {
    Malloc malloc{};
    find_entry(malloc.alloc, peer.alloc);
    find_entry(malloc.resize, peer.resize);
    find_entry(malloc.free, peer.free); // one that takes no size ignores the register that holds it
    find_entry(malloc.alloc_aligned, peer.alloc_aligned);
    find_entry(malloc.free_aligned, peer.free_aligned);
    if (is_tuned && peer.lacks_huge_pages)
        give_huge_pages(malloc);
    unsetenv("GLIBC_TUNABLES"); // a game or a command that the contender starts has glibc as it comes
    return malloc;
}

} // namespace bench
