// An instance of the subject, and the steps that the suite's tests share.
#ifndef NEAP_TESTS_FIXTURE_H
#define NEAP_TESTS_FIXTURE_H

#include "conformance/subject.h"
#include "support/test.h"

typedef enum { ON_PAGES, ON_BUFFER, ON_ODD_BUFFER, ON_PARENT, SOURCE_COUNT } source;

typedef struct {
    void *self;
    neap_desc desc;
    unsigned char *memory; ///< that desc.buffer lies in

    unsigned parent_calls, parent_fails_at; ///< counted from 1
    size_t parent_bytes;                    ///< not yet given back

    _Atomic unsigned refusals;
    neap_refusal last_refusal; ///< not kept for shared subjects' threads
    bool keeps_last_refusal;
} fixture;

/// What fixture_prepare puts in the desc: the grants are tested once without checks, and once with all.
extern unsigned fixture_checks;

static inline bool has(unsigned trait) {
    return (subject.traits & trait) != 0;
}

/// Gives a zeroed allocator and a desc named "subject", to adjust before subject.init.
void fixture_prepare(fixture *it, source where);

/// fixture_prepare, and an init that must succeed.
void fixture_open(fixture *it, source where);

/// Validates and destroys it, and checks that its parent and the bytes round its buffer are as they were.
void fixture_close(fixture *it);

neap_stats stats_of(const fixture *it);

bool try_alloc(fixture *it, size_t size, size_t align, grant *granted);
grant must_alloc(fixture *it, size_t size, size_t align);

/// Its address or its offset.
uint64_t place_of(grant block);

/// Fills a block from `seed`, and checks that it still holds that. Both pass over a block with no address.
void stamp(grant block, unsigned seed);
void assert_stamped(const fixture *it, grant block, unsigned seed);

/// Each runs one file's tests, as run_cases does.
int test_grants(void);
int test_costs(void);
int test_lifecycle(void);
int test_checked(void);
int test_overflow(void);
int test_budgets(void);

#endif
