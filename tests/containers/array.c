#include <neap/array.h>

#include "strict_allocator.h"

typedef struct {
    alignas(256) int value;
} wide;

NEAP_TYPED_ARRAY(ints, int);
NEAP_TYPED_ARRAY(wides, wide);

enum { MOST = 600 };

typedef struct {
    int items[2 * MOST];
    size_t count;
} model;

static void model_insert(model *expected, size_t index, int item) {
    for (size_t i = expected->count++; i > index; i--)
        expected->items[i] = expected->items[i - 1];
    expected->items[index] = item;
}

static void model_resize(model *expected, size_t count) {
    while (expected->count < count)
        model_insert(expected, expected->count, 0);
    expected->count = count;
}

// Appends the items from `index` on. If there are none, they are given as NULL.
static bool append_own_tail(ints *array, size_t index) {
    if (index >= array->count)
        return ints_append(array, NULL, 0);
    return ints_append(array, &array->items[index], array->count - index);
}

// Makes one random call on both. A refused one must leave the array's fields as they were.
static void step(ints *array, model *expected, const strict_source *source, uint64_t *seed) {
    const ints before = *array;
    const unsigned requests = source->requests;
    const int item = (int)random_below(seed, 1000);
    const size_t count = expected->count, index = random_below(seed, (uint32_t)count + 1);
    bool is_granted = true;
    switch (count >= MOST ? 0 : random_below(seed, 12)) {
    case 0: {
        size_t length = random_below(seed, count >= MOST ? 20 : (uint32_t)count + 40);
        if ((is_granted = ints_resize(array, length)))
            model_resize(expected, length);
        break;
    }
    case 1:
        if ((is_granted = ints_insert(array, index, item)))
            model_insert(expected, index, item);
        break;
    case 2:
        if ((is_granted = append_own_tail(array, index)))
            for (size_t i = index; i < count; i++)
                model_insert(expected, expected->count, expected->items[i]);
        break;
    case 3:
        require(ints_remove(array, index) == (index < count));
        for (size_t i = index; i + 1 < count; i++)
            expected->items[i] = expected->items[i + 1];
        expected->count -= index < count;
        break;
    case 4:
        require(ints_remove_unordered(array, index) == (index < count));
        if (index < count)
            expected->items[index] = expected->items[--expected->count];
        break;
    case 5: {
        int last = -1;
        require(ints_pop(array, &last) == (count > 0));
        require(last == (count > 0 ? expected->items[--expected->count] : -1));
        break;
    }
    case 6:
        is_granted = ints_trim(array);
        require(!is_granted || array->capacity == count);
        break;
    case 7:
        is_granted = ints_reserve(array, (size_t)item);
        require(!is_granted ||
                array->capacity == (before.capacity > (size_t)item ? before.capacity : (size_t)item));
        break;
    default: // its own item, where there is one
        if ((is_granted = ints_push(array, index < count ? array->items[index] : item)))
            model_insert(expected, count, index < count ? expected->items[index] : item);
    }
    require(source->requests - requests <= 1);
    require(is_granted == (source->requests == requests || source->requests != source->fail_at));
    require(is_granted || memcmp(&before, array, sizeof before) == 0);
    require(array->count == expected->count && array->count <= array->capacity);
    require(array->count == 0 || memcmp(array->items, expected->items, array->count * sizeof(int)) == 0);
}

// Returns how many requests it made.
static unsigned follow_model(unsigned steps, unsigned fail_at) {
    strict_source source = {.fail_at = fail_at};
    model expected = {{0}, 0};
    ints array;
    ints_init(&array, strict_allocator(&source));
    for (uint64_t seed = 1; steps > 0; steps--)
        step(&array, &expected, &source, &seed);
    ints_destroy(&array);
    assert_int_equal(source.live_count, 0);
    return source.requests;
}

TEST(it_follows_a_model) {
    assert_true(follow_model(30000, 0) > 1000);
}

TEST(a_refusal_of_any_request_leaves_it_whole) {
    unsigned fail_at = 1;
    while (follow_model(400, fail_at) >= fail_at)
        fail_at++;
    assert_true(fail_at > 30);
}

TEST(pushes_double_the_block) {
    strict_source source = {0};
    ints array;
    ints_init(&array, strict_allocator(&source));
    assert_int_equal(source.requests, 0);
    for (int i = 0; i < 16 << 10; i++)
        require(ints_push(&array, i));
    assert_int_equal(source.requests, 11);
    ints_reset(&array);
    assert_true(array.count == 0 && array.capacity == 16 << 10);
    ints_destroy(&array);
}

TEST(sizes_that_overflow_and_places_that_do_not_exist_are_refused) {
    strict_source source = {0};
    ints array;
    ints_init(&array, strict_allocator(&source));
    require(ints_push(&array, 7));
    static const size_t counts[] = {SIZE_MAX, SIZE_MAX - 1, SIZE_MAX / 2 + 1, SIZE_MAX / 4 + 2,
                                    SIZE_MAX / 8 + 1};
    for (const volatile size_t *count = counts; count < counts + COUNT_OF(counts); count++) {
        assert_false(ints_reserve(&array, *count) || ints_resize(&array, *count));
        assert_false(ints_append(&array, array.items, *count) || ints_insert(&array, *count, 0));
        assert_false(ints_remove(&array, *count) || ints_remove_unordered(&array, *count));
    }
    assert_false(ints_insert(&array, 2, 0));
    assert_true(source.requests == 1 && array.count == 1 && array.items[0] == 7);
    ints_destroy(&array);
}

TEST(items_keep_their_alignment) {
    strict_source source = {0};
    wides array;
    wides_init(&array, strict_allocator(&source));
    for (int i = 0; i < 20; i++)
        require(wides_push(&array, (wide){i}) && neap_is_aligned(array.items, 256));
    assert_true(array.items[0].value == 0 && array.items[19].value == 19);
    wides_destroy(&array);
}

TEST(a_zeroed_or_destroyed_one_refuses_all) {
    strict_source source = {0};
    ints array = {0};
    for (int round = 0; round < 2; round++) {
        assert_false(ints_push(&array, 1) || ints_reserve(&array, 1) || ints_pop(&array, NULL));
        assert_true(ints_append(&array, NULL, 0) && ints_resize(&array, 0) && ints_trim(&array));
        ints_destroy(&array);
        ints_init(&array, strict_allocator(&source));
        assert_true(ints_push(&array, 1));
        ints_destroy(&array);
    }
    assert_int_equal(source.live_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_a_model),
        cmocka_unit_test(a_refusal_of_any_request_leaves_it_whole),
        cmocka_unit_test(pushes_double_the_block),
        cmocka_unit_test(sizes_that_overflow_and_places_that_do_not_exist_are_refused),
        cmocka_unit_test(items_keep_their_alignment),
        cmocka_unit_test(a_zeroed_or_destroyed_one_refuses_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
