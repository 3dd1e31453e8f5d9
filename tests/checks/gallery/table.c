#include "checks/runner/gallery.h"

#include <neap/typed_table.h>

enum { GROUP = NEAP_TABLE_LANES, CAPACITY = 3 * GROUP };

#define SPARK_FIELDS(X) X(uint32_t, heat) X(uint64_t, owner)
NEAP_TYPED_TABLE(spark_table, SPARK_FIELDS);

static spark_table sparks;

static void add_sparks(spark_table *which, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        must(!neap_handle_is_null(spark_table_add(which, (spark_table_row){7, 8}).untyped));
}

static void open_table(spark_table *which, uint32_t count) {
    neap_desc desc = {.name = "sparks", .flags = NEAP_RECYCLE_OLDEST};
    must(spark_table_init(which, CAPACITY, &desc) == NEAP_OK);
    add_sparks(which, count);
}

static void write_after_remove(void) {
    open_table(&sparks, GROUP + 1);
    uint64_t *last = &sparks.owner[GROUP];
    spark_table_remove_row(&sparks, 0);
    poke(last, 5);
    add_sparks(&sparks, 1);
}

static bool every_row(uint32_t row, void *user) {
    (void)row, (void)user;
    return true;
}

static void write_after_remove_if(void) {
    open_table(&sparks, CAPACITY);
    neap_table_remove_if(&sparks.table, every_row, NULL);
    poke(&sparks.heat[40], 0);
    neap_table_validate(&sparks.table);
}

static void read_after_reset(void) {
    open_table(&sparks, 1);
    neap_table_reset(&sparks.table);
    peek(sparks.heat, 0);
}

static void write_after_a_rollback(void) {
    spark_table empty;
    open_table(&empty, 0);
    open_table(&sparks, 1);
    neap_table_copy(&sparks.table, &empty.table);
    poke(sparks.heat, 2);
    spark_table_destroy(&sparks);
}

static void overrun_the_padded_count(void) {
    open_table(&sparks, 1);
    poke(&sparks.heat[GROUP], 0);
    add_sparks(&sparks, GROUP);
}

static void overrun_a_full_column(void) {
    open_table(&sparks, CAPACITY);
    poke(&sparks.heat[CAPACITY], 1);
    spark_table_destroy(&sparks);
}

static void overrun_the_last_column(void) {
    open_table(&sparks, CAPACITY);
    poke(&sparks.owner[CAPACITY], 0);
    spark_table_destroy(&sparks);
}

static void leak(void) {
    open_table(&sparks, 2);
    spark_table_destroy(&sparks);
}

static void *add_for_ever(void *context) {
    for (int round = 0; round < RACE_ROUNDS; round++)
        neap_table_add(context);
    return NULL;
}

static void two_threads(void) {
    open_table(&sparks, CAPACITY);
    race(add_for_ever, &sparks.table);
}

static void cool_to_the_padded_count(void) {
    for (uint32_t row = 0; row < neap_table_padded_count(&sparks.table); row++)
        if (sparks.heat[row] > 1)
            sparks.heat[row]--;
}

static void vector_loops_as_rows_come_and_go(void) {
    spark_table snapshot;
    open_table(&snapshot, 0);
    open_table(&sparks, GROUP + 2);
    must(neap_table_copy(&snapshot.table, &sparks.table) == NEAP_OK);
    for (int i = 0; i < CAPACITY; i++) {
        add_sparks(&sparks, 1);
        cool_to_the_padded_count();
    }
    while (spark_table_remove_row(&sparks, 0))
        cool_to_the_padded_count();
    must(neap_table_copy(&sparks.table, &snapshot.table) == NEAP_OK);
    must(neap_table_add_many(&sparks.table, NULL, GROUP));
    cool_to_the_padded_count();
    must(sparks.heat[GROUP + 1] == 6 && sparks.heat[GROUP + 2] == 0);
    spark_table_destroy(&snapshot);
    spark_table_destroy(&sparks);
}

#define SPARKS "table \"sparks\": "

static void a_worker_out_of_range(void) {
    open_table(&sparks, 2);
    must(neap_table_split(&sparks.table, 4, 4).end == 0);
}

const planted_bug planted_bugs[] = {
    {BUG(write_after_remove), "frees", SPARKS "write to byte 5 of the freed block at *", true},
    {BUG(write_after_remove_if), "frees", SPARKS "write to byte 160 of the freed block at *", true},
    {BUG(read_after_reset), .is_seen_by_tools = true},
    {BUG(write_after_a_rollback), "frees", SPARKS "write to byte 2 of the freed block at *", true},
    {BUG(overrun_the_padded_count), "overruns", SPARKS "write to byte 64 of the block of 64 bytes at *",
     true},
    {BUG(overrun_a_full_column), "overruns", SPARKS "write to byte 193 of the block of 192 bytes at *", true},
    {BUG(overrun_the_last_column), "overruns", SPARKS "write to byte 384 of the block of 384 bytes at *"},
    {BUG(leak), "leaks", SPARKS "2 still live at destroy, the first at *"},
    {BUG(two_threads), "threads", SPARKS "two threads in it at once", .needs_its_check = true},
    {BUG(vector_loops_as_rows_come_and_go), .is_innocent = true},
    {BUG(a_worker_out_of_range), "calls", SPARKS "worker 4 is out of range", .goes_on = true},
    {0},
};
