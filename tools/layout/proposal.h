// What `neap layout` has to say about one record.
#ifndef NEAP_LAYOUT_PROPOSAL_H
#define NEAP_LAYOUT_PROPOSAL_H

#include "layout/model.h"

typedef struct {
    const record *type;
    uint64_t best_size; ///< the record's own size if there is no proposal
    GArray
        *reordered; ///< its members in the proposed order, at their new places; NULL if there is no proposal
    char *refusal;  ///< why there is no proposal, unless the record is known to be as small as it can be
    const member *kept_last; ///< a payload, which every order that was tried ends with; or NULL
    GPtrArray *cautions;     ///< what to know before pasting the proposal
    GArray *shared_lines;    ///< see sharing.h
    bool is_smallest;        ///< no order is smaller than `best_size`, for certain
} verdict;

verdict *verdict_new(const record *type, uint64_t line_size);
void verdict_free(verdict *judged);

static inline uint64_t verdict_saving(const verdict *judged) {
    return judged->type->size - judged->best_size;
}

#endif
