// For Windows and macOS, and never run. It needs no header and no library.
void *volatile kept;

__attribute__((noinline)) void *take(unsigned long long size) {
    return (char *)kept + size;
}

static inline __attribute__((always_inline)) void *reserve_room(unsigned long long size);

namespace {
template <typename Item>
struct Level {
    static inline __attribute__((always_inline)) void spawn() {
        kept = reserve_room(sizeof(Item)); // at: spawn
    }
};
} // namespace

int main() {
    Level<double>::spawn();
    return 0;
}

#line 1 "C:\\Program Files\\Microsoft Visual Studio\\2022\\Community\\VC\\Tools\\MSVC\\14.38\\include\\xmemory"
static inline void *reserve_room(unsigned long long size) {
    return take(size);
}
