// Real games' calls, replayed. Each game's script is made once and kept in build/games.
#include "contenders.hpp"
#include "heap/script.hpp"
#include "play.hpp"

#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bench {
namespace {

bool has_stored_trace(const Game &game) {
    return std::filesystem::exists(NEAP_TRACES "/" + game.name + ".trace.gz");
}

// A file has this, then the calls and then the leftovers.
struct ScriptHeader {
    size_t calls, leftovers, slots;
};

void write_script(const Game &game, const std::string &path) {
    std::filesystem::create_directories(GAME_CACHE);
    std::string draft = path + ".draft";
    if (!has_stored_trace(game))
        record_as_text(game, draft);
    Script script(has_stored_trace(game) ? read_trace(game.name) : read_trace_at(draft));

    std::ofstream file(draft, std::ios::binary);
    ScriptHeader header{script.calls.size(), script.leftovers.size(), script.slot_count()};
    file.write(reinterpret_cast<const char *>(&header), sizeof header);
    for (const std::vector<Call> *part : {&script.calls, &script.leftovers})
        file.write(reinterpret_cast<const char *>(part->data()),
                   std::streamsize(part->size() * sizeof(Call)));
    if (!file.flush())
        fail("cannot write " + draft);
    std::filesystem::rename(draft, path);
}

// In another process, so that this one's malloc stays fresh; and with the game on its usual malloc.
void write_script_apart(const Game &game, const std::string &path) {
    pid_t child = fork();
    if (child == 0) {
        unsetenv("LD_PRELOAD");
        unsetenv("LD_LIBRARY_PATH");
        write_script(game, path);
        std::_Exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        fail("cannot make " + path);
}

struct Calls {
    const Call *first;
    size_t count;

    const Call *begin() const { return first; }
    const Call *end() const { return first + count; }
};

// It takes nothing from the malloc, and stays mapped until the process ends.
struct MappedScript {
    Calls calls{}, leftovers{};
    size_t slots = 0;

    explicit MappedScript(const Game &game) {
        std::string path = GAME_CACHE "/" + game.name + ".script";
        if (!std::filesystem::exists(path))
            write_script_apart(game, path);
        int file = open(path.c_str(), O_RDONLY);
        void *bytes =
            mmap(nullptr, std::filesystem::file_size(path), PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
        if (bytes == MAP_FAILED)
            fail("cannot read " + path);
        close(file);
        const auto *header = static_cast<const ScriptHeader *>(bytes);
        calls = {reinterpret_cast<const Call *>(header + 1), header->calls};
        leftovers = {calls.end(), header->leftovers};
        slots = header->slots;
    }
};

// The first pass brings the pages in.
void time_calls(Run &run, const MappedScript &script, void **blocks) {
    PlainMalloc heap(run);
    do {
        run.time(script.calls.count, [&] { replay(opaque(&heap), script.calls, blocks); });
        replay(&heap, script.leftovers, blocks);
    } while (run.again());
}

// Writes to every page of a block, as a program that fills it would.
class FillingMalloc : public PlainMalloc {
public:
    using PlainMalloc::PlainMalloc;

    void *alloc(size_t size) const { return fill(PlainMalloc::alloc(size), size); }
    void *resize(void *block, size_t size) const { return fill(PlainMalloc::resize(block, size), size); }
    void *alloc_aligned(size_t size, size_t align) const {
        return fill(PlainMalloc::alloc_aligned(size, align), size);
    }

private:
    static constexpr size_t PAGE = 4096, MOST_FILLED = 64 << 20;

    static void *fill(void *block, size_t size) {
        size_t last = std::min(size, MOST_FILLED) - 1;
        for (size_t offset = 0; offset < last + PAGE; offset += PAGE)
            use(static_cast<char *>(block) + std::min(offset, last));
        return block;
    }
};

double mebibytes_in_status(const std::string &field) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);)
        if (line.rfind(field, 0) == 0)
            return std::stod(line.substr(field.size())) / 1024;
    fail("/proc/self/status has no " + field);
}

void measure_resident(Run &run, const MappedScript &script, void **blocks) {
    FillingMalloc heap(run);
    double before = mebibytes_in_status("VmRSS:");
    replay(&heap, script.calls, blocks);
    run.record(mebibytes_in_status("VmHWM:") - before);
}

using Measure = void(Run &, const MappedScript &, void **blocks);

Row &add_replay(Row &row, const Game &game, Measure *measure) {
    std::string missing = has_stored_trace(game) ? "" : missing_for(game);
    if (!missing.empty())
        return row.add_missing("neap malloc", missing);
    return add_every_malloc(row, [&game, measure](Run &run) {
        MappedScript script(game);
        Pages blocks(script.slots * sizeof(void *));
        measure(run, script, reinterpret_cast<void **>(blocks.data));
    });
}

std::string describe(const Game &game) {
    return game.title + ", from its start to frame " + std::to_string(game.frames) + ".";
}

} // namespace

void define_replay_rows(Suite &suite) {
    const Game *games[] = {&LOVE, &OPENTTD, &WESNOTH, &WARZONE};
    for (const Game *game : games)
        add_replay(suite.row("malloc/trace/" + game->name, "Each heap call of " + describe(*game)), *game,
                   time_calls)
            .processes = 5;
    for (const Game *game : games)
        add_replay(
            suite.row("malloc/resident/" + game->name,
                      "The peak of resident memory that malloc/trace/" + game->name +
                          " adds, with default settings and every block written, up to 64 MiB of each.",
                      "MiB"),
            *game, measure_resident)
            .exact()
            .tunes_mallocs = false;
}

} // namespace bench
