// What a layout is worth: the rows behind docs/cache.md.
#include "suites/typed_table.hpp"

#include "enemies/enemies.h"
#include "hot_cold/projectiles.h"
#include "padding/pickups.h"
#include "particles/particles.h"
#include <cstdio>
#include <cstdlib>
#include <thread>

using namespace bench;

extern "C" decltype(update_structs) update_native_structs;

namespace {

constexpr float DT = 1.0F / 64;

/// Has the checksum taken after one `update` of `count` items, from what `value_of` gives for each, and then
/// times passes that are long enough for the clock.
template <class Update, class ValueOf>
void measure(Run &run, size_t count, Update update, ValueOf value_of) {
    update();
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = sum * 31 + uint64_t(int64_t(value_of(i) * 4096));
    run.checksum = sum;
    size_t repeats = 1 + 50000 / (count + 1);
    while (run.again())
        run.time(count * repeats, [&] {
            for (size_t i = 0; i < repeats; i++)
                (*opaque(&update))();
        });
}

/// An array on the same kind of pages as the tables.
template <class T>
struct Array {
    Pages pages;
    T *items = reinterpret_cast<T *>(pages.data);

    template <class Make>
    Array(uint32_t count, Make make) : pages(count * sizeof(T)) {
        for (uint32_t i = 0; i < count; i++)
            items[i] = make(i);
    }
};

// ---- Particles -------------------------------------------------------------------------------------------

float digest(particle p) {
    return p.x + 2 * p.y + 4 * p.z + 8 * p.life;
}

void particle_structs(Run &run, uint32_t count, decltype(update_structs) *update) {
    Array<particle> array(count, particle_number);
    measure(
        run, count, [&] { update(array.items, count, DT); },
        [&](size_t i) { return digest(array.items[i]); });
}

void measure_columns(Run &run, const particle_table &rows, uint32_t count, update_path path) {
    size_t padded = neap_align_up(count, NEAP_TABLE_LANES);
    measure(
        run, count, [&] { path.update(&rows, padded, DT); },
        [&](size_t i) { return digest(particle_table_get_row(&rows, uint32_t(i))); });
}

void particle_columns(Run &run, uint32_t count, update_path path) {
    TABLE_OF(particle_table) table(count, particle_number);
    measure_columns(run, table.rows, count, path);
}

// Seven arrays one after another, each at the start of a line, with no table behind them.
void particle_arrays(Run &run, uint32_t count) {
    size_t span = neap_align_up(count * sizeof(float), NEAP_CACHE_LINE);
    Pages pages(7 * span);
    auto array = [&](size_t i) { return reinterpret_cast<float *>(pages.data + i * span); };
    particle_table rows{array(0), array(1), array(2), array(3), array(4), array(5), array(6), {}};
    for (uint32_t i = 0; i < count; i++)
        particle_table_set_row(&rows, i, particle_number(i));
    measure_columns(run, rows, count, best_path());
}

Row &particle_row(Suite &suite, uint32_t count) {
    return suite.row("cache/particles-" + std::to_string(count), "Move each particle one step.")
        .add("structs", [=](Run &run) { particle_structs(run, count, update_structs); })
        .add("structs, -march=native", [=](Run &run) { particle_structs(run, count, update_native_structs); })
        .add("neap table", [=](Run &run) { particle_columns(run, count, best_path()); })
        .add("neap table, portable loop", [=](Run &run) { particle_columns(run, count, portable_path); })
        .unequal(
            "The structs and the portable loop are plain C. The other loops are written with intrinsics.");
}

Row &particle_row_with_arrays(Suite &suite, uint32_t count) {
    return particle_row(suite, count).add("plain arrays", [=](Run &run) { particle_arrays(run, count); });
}

// What no update can beat once the rows are in main memory: it loads a word of each line, and stores nothing.
void read_columns(Run &run, uint32_t count) {
    TABLE_OF(particle_table) table(count, particle_number);
    const particle_table &rows = table.rows;
    while (run.again())
        run.time(count, [&] {
            for (size_t i = 0; i < count; i += NEAP_TABLE_LANES)
                keep(rows.x[i] + rows.y[i] + rows.z[i] + rows.vx[i] + rows.vy[i] + rows.vz[i] + rows.life[i]);
        });
}

// Where columns lose: `step` moves one particle, and they are taken in a random order.
template <class Step, class ValueOf>
void measure_at_random(Run &run, uint32_t count, Step step, ValueOf value_of) {
    std::vector<uint32_t> order = shuffled(count);
    measure(
        run, count,
        [&] {
            for (uint32_t i : order)
                step(i);
        },
        value_of);
}

void random_structs(Run &run, uint32_t count) {
    Array<particle> array(count, particle_number);
    auto step = [items = array.items](uint32_t i) {
        particle &p = items[i];
        p.x += p.vx * DT, p.y += p.vy * DT, p.z += p.vz * DT, p.life -= DT;
    };
    measure_at_random(run, count, step, [&](size_t i) { return digest(array.items[i]); });
}

void random_columns(Run &run, uint32_t count) {
    TABLE_OF(particle_table) table(count, particle_number);
    const particle_table &rows = table.rows;
    auto step = [&rows](uint32_t i) {
        rows.x[i] += rows.vx[i] * DT, rows.y[i] += rows.vy[i] * DT, rows.z[i] += rows.vz[i] * DT;
        rows.life[i] -= DT;
    };
    measure_at_random(run, count, step,
                      [&](size_t i) { return digest(particle_table_get_row(&rows, uint32_t(i))); });
}

// ---- Enemies ---------------------------------------------------------------------------------------------

enemy enemy_number(uint32_t number) {
    enemy made{};
    made.health = int32_t(number % 100 * 10000000);
    return made;
}

void enemy_structs(Run &run, uint32_t count) {
    Array<enemy> array(count, enemy_number);
    measure(
        run, count, [&] { damage_structs(array.items, count, 3); },
        [&](size_t i) { return int64_t(array.items[i].health); });
}

void enemy_column(Run &run, uint32_t count) {
    TABLE_OF(enemy_table) table(count, enemy_number);
    measure(
        run, count, [&] { damage_column(&table.rows, 3); },
        [&](size_t i) { return int64_t(table.rows.health[i]); });
}

// ---- Hot and cold ----------------------------------------------------------------------------------------

float digest(const flight &it) {
    return it.position[0] + 2 * it.position[1] + 4 * it.velocity[1] + 8 * it.life;
}

void projectiles_whole(Run &run, uint32_t count) {
    Array<projectile> array(count, projectile_number);
    measure(
        run, count, [&] { fly_whole(array.items, count); },
        [&](size_t i) { return digest(array.items[i].hot); });
}

void projectiles_split(Run &run, uint32_t count) {
    TABLE_OF(projectile_table) table(count, projectile_number);
    measure(
        run, count, [&] { fly_split(&table.rows); }, [&](size_t i) { return digest(table.rows.hot[i]); });
}

void projectiles_scattered(Run &run, uint32_t count) {
    aged_heap heap = aged_heap_create(count);
    measure(
        run, count, [&] { fly_scattered(heap); }, [&](size_t i) { return digest(heap.projectiles[i]->hot); });
    aged_heap_destroy(heap);
}

// From the line that bench/cache/misses prints for the example's function `loop`.
Body misses_in(const std::string &loop) {
    return [loop](Run &run) {
        constexpr double FLIGHTS = 10000 * 10;
        setenv("MISSES", MISSES_SCRIPT, 1);
        setenv("EXAMPLE", HOT_COLD_EXAMPLE, 1);
        std::string command = R"("$MISSES" "$EXAMPLE" | awk '$1 == ")" + loop + R"(" { print $2 }')";
        FILE *printed = popen(command.c_str(), "r");
        char line[32];
        if (!printed || !std::fgets(line, sizeof line, printed) || pclose(printed) != 0)
            fail("cannot count the misses of " + loop);
        run.record(std::strtod(line, nullptr) / FLIGHTS);
    };
}

void misses_row(Suite &suite) {
    suite
        .row(
            "cache/hot-cold/misses",
            "Fly 10,000 projectiles for 10 frames under cachegrind, and count the read misses of a simulated "
            "32 KiB cache; for each projectile and frame.",
            "misses")
        .add("96 B structs", misses_in("fly_whole"))
        .add("neap table, 48 B hot column", misses_in("fly_split"))
        .add("96 B from glibc, aged heap", misses_in("fly_scattered"))
        .exact();
}

// ---- False sharing ---------------------------------------------------------------------------------------

// Both workers count for the whole of a pass, which ends when the slower is done. The least time of many
// short passes would be that of one in which a worker slept, so the passes are long.
template <class Counter, bool atomically>
void count_in_two_threads(Run &run) {
    constexpr uint64_t COUNTS = 2000000;
    alignas(NEAP_CACHE_LINE) Counter counters[2];
    auto count = [&](unsigned worker) {
        pin_thread(worker);
        volatile uint64_t *value = &counters[worker].value;
        for (uint64_t i = 0; i < COUNTS; i++)
            atomically ? __atomic_add_fetch(value, 1, __ATOMIC_RELAXED) : (*value = *value + 1);
    };
    while (run.again()) {
        counters[0].value = counters[1].value = 0;
        run.time(COUNTS, [&] {
            std::thread first(count, 0), second(count, 1);
            first.join();
            second.join();
        });
        run.checksum = counters[0].value + counters[1].value;
    }
}

template <bool atomically>
void counter_row(Suite &suite, const std::string &name, const std::string &work) {
    struct Packed {
        uint64_t value;
    };
    suite.row(name, work)
        .add("on one line", count_in_two_threads<Packed, atomically>)
        .add("neap_counter", count_in_two_threads<neap_counter, atomically>)
        .threads = 2;
}

// ---- Padding ---------------------------------------------------------------------------------------------

template <class Pickup>
void delay_pickups(Run &run, uint32_t count) {
    Array<Pickup> array(count, [](uint32_t number) {
        Pickup made{};
        made.kind = char(number % 5);
        made.respawn_at = number;
        return made;
    });
    auto delay = [items = array.items, count] {
        for (size_t i = 0; i < count; i++)
            items[i].respawn_at += items[i].kind;
    };
    measure(run, count, delay, [&](size_t i) { return array.items[i].respawn_at; });
}

using Layout = std::pair<std::string, void (*)(Run &, uint32_t)>;

void add_rows(Suite &suite, const std::string &name, const std::string &work,
              const std::vector<uint32_t> &counts, const std::vector<Layout> &layouts) {
    for (uint32_t count : counts) {
        Row &row = suite.row(name + "-" + std::to_string(count), work);
        for (const Layout &layout : layouts)
            row.add(layout.first, [=](Run &run) { layout.second(run, count); });
    }
}

} // namespace

void bench::define(Suite &suite) {
    particle_row_with_arrays(suite, 1000);
    particle_row(suite, 10000);
    particle_row_with_arrays(suite, 100000);
    particle_row(suite, 1000000);
    particle_row_with_arrays(suite, 4000000)
        .add("only read", [](Run &run) { read_columns(run, 4000000); })
        .baseline("only read");
    add_rows(suite, "cache/enemies", "Damage each enemy of 64 B.", {100000},
             {{"structs", enemy_structs}, {"neap table, health column", enemy_column}});
    add_rows(suite, "cache/hot-cold", "Fly each projectile one step.", {2870, 500000},
             {{"96 B structs", projectiles_whole},
              {"neap table, 48 B hot column", projectiles_split},
              {"96 B from glibc, aged heap", projectiles_scattered}});
    misses_row(suite);
    counter_row<false>(suite, "cache/false-sharing", "Two workers each add 1 to a counter of their own.");
    counter_row<true>(suite, "cache/false-sharing/atomic", "The same with atomic adds.");
    add_rows(suite, "cache/padding", "Update one field of each {char, double, char} from another.", {4000000},
             {{"24 B", delay_pickups<loose_pickup>}, {"16 B", delay_pickups<tight_pickup>}});
    add_rows(suite, "cache/random-order", "Move each particle one step, in a random order.", {2000000},
             {{"structs", random_structs}, {"neap table", random_columns}});
}
