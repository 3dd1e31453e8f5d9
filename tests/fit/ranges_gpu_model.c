// Random calls on GPU ranges, with a simulated GPU that runs its copies and draws some frames late. The CPU
// writes a new range at once, so a draw sees any place that was given away too soon. Each unit also knows
// the last frame that touches it.
#include "support/test.h"

#include <neap/checks.h>
#include <neap/ranges.h>
#include <string.h>

enum { MOST_UNITS = 6000, MOST_RANGES = 120, MOST_COMMANDS = 1 << 13, MOST_LATE = 4, FRAMES = 3000 };

typedef struct {
    neap_handle handle;
    uint64_t offset, size, align;
    uint32_t tag;      // its user word; unit i of it holds tag + i
    uint64_t drawn_in; // the last frame that draws it
    bool is_pinned;
} resource;

// A copy, or with a tag a draw.
typedef struct {
    uint64_t frame, from, to, size;
    uint32_t tag;
} command;

static struct model {
    neap_ranges ranges;
    uint64_t seed, size, largest_size, refusals, allocs, moves_made;
    uint32_t last_tag;

    resource live[MOST_RANGES];
    uint32_t count;
    neap_ranges_move planned[MOST_RANGES];
    bool is_copying[MOST_RANGES];
    uint32_t planned_count;

    uint32_t memory[MOST_UNITS];
    uint64_t touched_in[MOST_UNITS];
    command commands[MOST_COMMANDS];
    uint64_t recorded, executed, frame, finished;
} it;

static uint32_t below(uint64_t limit) {
    return random_below(&it.seed, (uint32_t)limit);
}

// ---- The GPU ---------------------------------------------------------------------------------------------

static void touch(uint64_t offset, uint64_t size, uint64_t frame) {
    for (uint64_t at = offset; at < offset + size; at++)
        it.touched_in[at] = frame > it.touched_in[at] ? frame : it.touched_in[at];
}

static void record(command added) {
    require(it.recorded - it.executed < MOST_COMMANDS);
    added.frame = it.frame;
    it.commands[it.recorded++ % MOST_COMMANDS] = added;
    touch(added.from, added.size, it.frame);
    touch(added.to, added.tag ? 0 : added.size, it.frame);
}

static void finish_frames(uint64_t last) {
    for (; it.executed < it.recorded && it.commands[it.executed % MOST_COMMANDS].frame <= last;
         it.executed++) {
        command next = it.commands[it.executed % MOST_COMMANDS];
        for (uint64_t i = 0; i < next.size; i++) {
            if (next.tag)
                require(it.memory[next.from + i] == next.tag + i);
            else
                it.memory[next.to + i] = it.memory[next.from + i];
        }
    }
    it.finished = last;
    neap_ranges_release(&it.ranges, last);
}

static bool overlap(uint64_t offset, uint64_t size, uint64_t other, uint64_t other_size) {
    return offset < other + other_size && other < offset + size;
}

static void require_unused(uint64_t offset, uint64_t size) {
    require(offset + size <= it.size);
    for (uint64_t at = offset; at < offset + size; at++)
        require(it.touched_in[at] <= it.finished);
    for (uint32_t i = 0; i < it.count; i++)
        require(!overlap(offset, size, it.live[i].offset, it.live[i].size));
    for (uint32_t i = 0; i < it.planned_count; i++)
        require(!overlap(offset, size, it.planned[i].to, it.planned[i].size) &&
                !overlap(offset, size, it.planned[i].from, it.planned[i].size));
}

// ---- The game --------------------------------------------------------------------------------------------

static resource *find(neap_handle handle) {
    for (uint32_t i = 0; i < it.count; i++)
        if (neap_handle_equal(it.live[i].handle, handle))
            return &it.live[i];
    return NULL;
}

static void fill(const resource *filled, uint64_t from) {
    for (uint64_t i = from; i < filled->size; i++)
        it.memory[filled->offset + i] = filled->tag + (uint32_t)i;
}

static void step_alloc(void) {
    static const uint64_t aligns[] = {1, 1, 4, 12, 16, 64};
    resource added = {.size = 1 + below(1 + (it.largest_size >> below(4))),
                      .align = aligns[below(COUNT_OF(aligns))],
                      .tag = it.last_tag += 1 << 12};
    neap_range range = neap_ranges_alloc(&it.ranges, added.size, added.align);
    if (range.offset == NEAP_NO_OFFSET) {
        it.refusals++;
        return;
    }
    require(range.offset % added.align == 0 && neap_ranges_user(&it.ranges, range.handle) == 0);
    require_unused(range.offset, added.size);
    require(neap_ranges_set_user(&it.ranges, range.handle, added.tag));
    added.handle = range.handle;
    added.offset = range.offset;
    fill(&added, 0);
    it.live[it.count++] = added;
    it.allocs++;
}

// A copy of it may still be running, which is for neap to know. Fences come out of order.
static void step_free(resource *freed) {
    if (freed->drawn_in <= it.finished && below(2)) {
        require(neap_ranges_free(&it.ranges, freed->handle));
    } else {
        uint64_t fence = freed->drawn_in + below(MOST_LATE);
        require(neap_ranges_free_after(&it.ranges, freed->handle, fence));
        touch(freed->offset, freed->size, fence);
    }
    require(!neap_ranges_free(&it.ranges, freed->handle));
    require(!neap_ranges_free_after(&it.ranges, freed->handle, 0));
    require(neap_ranges_get(&it.ranges, freed->handle, NULL) == NEAP_NO_OFFSET);
    *freed = it.live[--it.count];
}

static void step_resize(resource *resized) {
    uint64_t size = 1 + below(resized->size + 8), old_size = resized->size;
    if (size < old_size && resized->drawn_in > it.finished)
        return;
    uint64_t failures = neap_ranges_stats(&it.ranges).failures;
    if (neap_ranges_resize(&it.ranges, resized->handle, size)) {
        if (size > old_size)
            require_unused(resized->offset + old_size, size - old_size);
        resized->size = size;
        fill(resized, old_size);
    }
    it.refusals += neap_ranges_stats(&it.ranges).failures - failures;
}

static void step_plan(uint64_t budget) {
    neap_ranges_move *moves = &it.planned[it.planned_count];
    uint32_t most = 1 + below(MOST_RANGES - it.planned_count);
    if (it.planned_count == MOST_RANGES)
        return;
    uint32_t count = neap_ranges_defrag_plan(&it.ranges, budget, moves, most);
    require(count <= most);
    for (uint32_t i = 0; i < count; i++) {
        const resource *moved = find(moves[i].handle);
        require(moved && !moved->is_pinned && moves[i].from == moved->offset && moves[i].size == moved->size);
        require(moves[i].user == moved->tag && moves[i].to % moved->align == 0 && moves[i].size <= budget);
        require_unused(moves[i].to, moves[i].size);
        budget -= moves[i].size;
        it.is_copying[it.planned_count++] = false;
    }
}

static void start_copy(uint32_t index) {
    if (!it.is_copying[index])
        record((command){
            .from = it.planned[index].from, .to = it.planned[index].to, .size = it.planned[index].size});
    it.is_copying[index] = true;
}

static void end_move(uint32_t index, bool may_cancel) {
    neap_ranges_move move = it.planned[index];
    if (may_cancel && !it.is_copying[index]) {
        require(neap_ranges_defrag_cancel(&it.ranges, &move, 1));
    } else {
        start_copy(index);
        require(neap_ranges_defrag_commit(&it.ranges, &move, 1, it.frame));
        resource *moved = find(move.handle);
        if (moved)
            moved->offset = move.to;
        it.moves_made++;
    }
    require(!neap_ranges_defrag_commit(&it.ranges, &move, 1, 0) &&
            !neap_ranges_defrag_cancel(&it.ranges, &move, 1));
    it.planned[index] = it.planned[--it.planned_count];
    it.is_copying[index] = it.is_copying[it.planned_count];
}

static void draw(resource *drawn) {
    record((command){.from = drawn->offset, .size = drawn->size, .tag = drawn->tag});
    drawn->drawn_in = it.frame;
}

static void step(bool is_filling) {
    uint32_t choice = below(20), move = below(it.planned_count);
    resource *chosen = &it.live[below(it.count)];
    if (it.count == 0 || choice < (is_filling ? 4U : 1U))
        step_alloc();
    else if (choice < 5)
        step_free(chosen);
    else if (choice == 5)
        step_resize(chosen);
    else if (choice == 6)
        require(neap_ranges_pin(&it.ranges, chosen->handle, chosen->is_pinned = below(8) == 0));
    else if (choice < 9)
        step_plan(below(3 * it.largest_size));
    else if (choice < 14 || it.planned_count == 0)
        draw(chosen);
    else if (choice == 14)
        start_copy(move);
    else
        end_move(move, choice == 15);
}

static bool count_block(const neap_ranges_block *block, void *user) {
    if (neap_handle_is_null(block->handle))
        require_unused(block->offset, block->size);
    else
        require(find(block->handle) && find(block->handle)->offset == block->offset);
    *(uint64_t *)user += block->size;
    return true;
}

static void assert_matches(void) {
    require(neap_ranges_validate(&it.ranges));
    uint64_t walked = 0, size = 0;
    require(neap_ranges_walk(&it.ranges, count_block, &walked));
    assert_int_equal(walked + neap_ranges_held(&it.ranges), it.size);
    assert_int_equal(neap_ranges_count(&it.ranges), it.count);
    assert_int_equal(neap_ranges_stats(&it.ranges).failures, it.refusals);
    assert_int_equal(neap_ranges_stats(&it.ranges).allocs, it.allocs);
    for (uint32_t i = 0; i < it.count; i++)
        require(neap_ranges_get(&it.ranges, it.live[i].handle, &size) == it.live[i].offset &&
                size == it.live[i].size);
}

static void end_frame(uint64_t lateness) {
    if (it.frame > it.finished + lateness)
        finish_frames(it.frame - lateness);
    it.frame++;
    assert_matches();
}

// With the game at rest, defragmenting must come to an end, also under a budget that keeps changing.
static void settle(void) {
    for (uint32_t frames = 0; neap_ranges_held(&it.ranges) != 0 || !neap_ranges_defrag_is_done(&it.ranges);
         frames++) {
        require(frames < 20 * MOST_RANGES);
        step_plan(1 + below(2 * it.largest_size));
        while (it.planned_count > 0)
            end_move(0, false);
        end_frame(1);
    }
    for (uint32_t i = 0; i < it.count; i++)
        draw(&it.live[i]);
    end_frame(0);
}

static void run_model(uint64_t size, uint64_t largest_size, neap_desc desc) {
    memset(&it, 0, sizeof it);
    it.seed = size + largest_size;
    it.size = size;
    it.largest_size = largest_size;
    it.frame = 1;
    require(neap_ranges_init_gpu(&it.ranges, size, MOST_RANGES / 2, &desc) == NEAP_OK);
    for (uint32_t frame = 1; frame <= FRAMES; frame++) {
        for (uint32_t steps = below(30); steps > 0; steps--)
            step(frame / 50 % 3 != 0);
        if (frame == FRAMES / 2 + 25) {
            require(neap_ranges_grow(&it.ranges, it.size += it.size / 2) == NEAP_OK);
            require(neap_ranges_reserve(&it.ranges, MOST_RANGES) == NEAP_OK);
        }
        end_frame(below(MOST_LATE));
        if (frame % 110 == 0)
            settle();
    }
    assert_true(it.moves_made > FRAMES / 10);
    while (it.count > 0)
        step_free(&it.live[0]);
    settle();
    assert_int_equal(neap_ranges_largest_request(&it.ranges), it.size);
    assert_int_equal(neap_ranges_stats(&it.ranges).used, 0);
    neap_ranges_destroy(&it.ranges);
}

TEST(ranges_that_run_out_of_units_keep_their_contents) {
    run_model(2000, 200, (neap_desc){0});
}

TEST(ranges_that_run_out_of_capacity_keep_their_contents) {
    run_model(4000, 30, (neap_desc){0});
}

TEST(locked_ranges_keep_their_contents) {
    run_model(3000, 100, (neap_desc){.flags = NEAP_LOCKED});
}

TEST(checked_ranges_keep_their_contents) {
    run_model(1000, 60, (neap_desc){.checks = NEAP_CHECK_ALL});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_that_run_out_of_units_keep_their_contents),
        cmocka_unit_test(ranges_that_run_out_of_capacity_keep_their_contents),
        cmocka_unit_test(locked_ranges_keep_their_contents),
        cmocka_unit_test(checked_ranges_keep_their_contents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
