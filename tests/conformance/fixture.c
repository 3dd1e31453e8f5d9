#include "conformance/fixture.h"
#include "support/memory.h"

#include <neap/checks.h>
#include <string.h>

unsigned fixture_checks;

enum { MARGIN = 4096, MARGIN_BYTE = 0xA5 };

static void *parent_resize(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    fixture *it = self;
    assert_null(block);
    assert_int_equal(old_size, 0);
    if (++it->parent_calls == it->parent_fails_at)
        return NULL;
    it->parent_bytes += new_size;
    return memset(aligned_block(new_size, align), MARGIN_BYTE, new_size);
}

static void parent_release(void *self, void *block, size_t size, size_t align) {
    fixture *it = self;
    assert_true(neap_is_aligned(block, align));
    it->parent_bytes -= size;
    free_aligned_block(block);
}

static void hear_refusal(const neap_refusal *refusal, void *user) {
    fixture *it = user;
    it->refusals++;
    if (it->keeps_last_refusal)
        it->last_refusal = *refusal;
}

void fixture_prepare(fixture *it, source where) {
    size_t size = subject.bytes ? subject.bytes() : SUBJECT_BYTES;
    *it = (fixture){
        .self = memset(aligned_block(subject.state.size, subject.state.align), 0, subject.state.size),
        .desc = {.name = "subject",
                 .size = size,
                 .checks = fixture_checks,
                 .on_refusal = hear_refusal,
                 .user = it},
        .keeps_last_refusal = true,
    };
    if (where == ON_BUFFER || where == ON_ODD_BUFFER) {
        it->memory = memset(aligned_block(size + 2 * MARGIN, MARGIN), MARGIN_BYTE, size + 2 * MARGIN);
        it->desc.buffer = it->memory + MARGIN + (where == ON_ODD_BUFFER ? 1 : 0);
    } else if (where == ON_PARENT) {
        it->desc.parent = (neap_allocator){parent_resize, parent_release, it};
    }
}

void fixture_open(fixture *it, source where) {
    fixture_prepare(it, where);
    assert_int_equal(subject.init(it->self, &it->desc), NEAP_OK);
}

void fixture_close(fixture *it) {
    assert_true(subject.validate(it->self));
    subject.destroy(it->self);
    assert_int_equal(it->parent_bytes, 0);
    if (it->memory) {
        unsigned char *buffer = it->desc.buffer;
        for (size_t i = 1; i < MARGIN; i++) {
            assert_int_equal(*(buffer - i), MARGIN_BYTE);
            assert_int_equal(buffer[it->desc.size + i - 1], MARGIN_BYTE);
        }
        memset(buffer, 0, it->desc.size); // ASan objects if any poison has outlived the allocator
    }
    free_aligned_block(it->memory);
    free_aligned_block(it->self);
}

neap_stats stats_of(const fixture *it) {
    neap_probe probe = subject.probe(it->self);
    return probe.stats(probe.self);
}

bool try_alloc(fixture *it, size_t size, size_t align, grant *granted) {
    *granted = (grant){.size = has(HOLDS_ITEMS) ? ITEM_SIZE : size};
    return subject.alloc(it->self, size, align, granted);
}

grant must_alloc(fixture *it, size_t size, size_t align) {
    grant block;
    require(try_alloc(it, size, align, &block));
    require(has(GIVES_OFFSETS) || block.address);
    return block;
}

uint64_t place_of(grant block) {
    return has(GIVES_OFFSETS) ? block.offset : (uintptr_t)block.address;
}

void stamp(grant block, unsigned seed) {
    for (size_t i = 0; block.address && i < block.size; i++)
        block.address[i] = (unsigned char)(seed + i);
}

void assert_stamped(const fixture *it, grant block, unsigned seed) {
    if (has(MOVES_BLOCKS))
        require(subject.get(it->self, &block));
    for (size_t i = 0; block.address && i < block.size; i++)
        require(block.address[i] == (unsigned char)(seed + i));
}

int main(void) {
    if (NEAP_WITH_CHECKS) {
        test_checked();
        fixture_checks = NEAP_CHECK_ALL;
        test_grants();
        test_lifecycle();
        test_overflow();
        test_budgets();
        fixture_checks = 0;
    }
    test_grants();
    test_costs();
    test_overflow();
    test_budgets();
    return test_lifecycle();
}
