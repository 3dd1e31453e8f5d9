// Dense rows behind handles. "neap" keeps the struct that EnTT keeps, in one column. The other contender
// shows what a column for each field changes.
#include "suites/handles.hpp"
#include "suites/typed_table.hpp"

using namespace bench;

namespace {

#define WHOLE(X) X(Particle, particle)
#define SPLIT(X) X(float, x) X(float, y) X(float, z) X(float, vx) X(float, vy) X(float, vz) X(float, life)
NEAP_TYPED_TABLE(whole_table, WHOLE);
NEAP_TYPED_TABLE(split_table, SPLIT);

template <class Handle>
Handle granted(Handle handle) {
    if (neap_handle_is_null(handle.untyped))
        refused();
    return handle;
}

struct Whole : TABLE_OF(whole_table) {
    using Handle = whole_table_handle;
    using TypedTable::TypedTable;

    Handle create(Particle particle) { return granted(whole_table_add(&rows, {particle})); }
    void destroy(Handle handle) { whole_table_remove(&rows, handle); }
    const float *life(Handle handle) const {
        uint32_t row = whole_table_row_of(&rows, handle);
        return row != NEAP_NO_ROW ? &rows.particle[row].life : nullptr;
    }
    void step_all() const {
        for (uint32_t i = 0, count = whole_table_count(&rows); i < count; i++)
            step(rows.particle[i]);
    }
};

void advance(float *__restrict position, const float *__restrict velocity, size_t count) {
    for (size_t i = 0; i < count; i++)
        position[i] += velocity[i] * DT;
}

struct Split : TABLE_OF(split_table) {
    using Handle = split_table_handle;
    using TypedTable::TypedTable;

    Handle create(Particle p) {
        return granted(split_table_add(&rows, {p.x, p.y, p.z, p.vx, p.vy, p.vz, p.life}));
    }
    void destroy(Handle handle) { split_table_remove(&rows, handle); }
    const float *life(Handle handle) const {
        uint32_t row = split_table_row_of(&rows, handle);
        return row != NEAP_NO_ROW ? &rows.life[row] : nullptr;
    }
    void step_all() const {
        size_t count = neap_table_padded_count(&rows.table);
        advance(rows.x, rows.vx, count);
        advance(rows.y, rows.vy, count);
        advance(rows.z, rows.vz, count);
        for (size_t i = 0; i < count; i++)
            rows.life[i] -= DT;
    }
};

void add_rows(Suite &suite, uint32_t count, const std::string &in_words) {
    auto add_row = [&](const std::string &name, const std::string &work, Phase timed) {
        Row &row = suite.row("table/" + name + "-" + std::to_string(count), work);
        row.add("neap", phase_of<Whole>(count, timed)).add("neap, 7 columns", phase_of<Split>(count, timed));
        add_entt(row, Addresses::MOVE, count, timed);
        row.unequal("\"neap\" and EnTT keep whole structs; \"neap, 7 columns\" changes the layout too.");
        if (timed != Phase::ITERATE)
            row.unequal(ENTT_DOES_MORE);
    };
    add_row("create", "Add and fill " + in_words + " rows of seven floats.", Phase::CREATE);
    add_row("look-up", "Check each handle and read a field, in a random order.", Phase::LOOK_UP);
    add_row("iterate", "Move each particle one step.", Phase::ITERATE);
    add_row("destroy", "Remove each by its handle, in a random order.", Phase::DESTROY);
}

neap_result try_init(uint32_t capacity, const neap_desc &desc) {
    split_table rows;
    neap_result result = split_table_init(&rows, capacity, &desc);
    split_table_destroy(&rows);
    return result;
}

} // namespace

void bench::define(Suite &suite) {
    add_rows(suite, 10000, "10,000");
    add_rows(suite, 100000, "100,000");
    suite.row("table/memory", "What a row takes beside its columns.", "bytes")
        .add("neap", overhead_of(0, try_init))
        .add("neap, recycling", overhead_of(NEAP_RECYCLE_OLDEST, try_init))
        .exact();
}
