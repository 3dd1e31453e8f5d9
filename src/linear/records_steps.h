// What the calls on records do, short of reporting a refusal, and the checked paths that are made of that.
// `gap` is the least distance from one record to the next: room for a red zone, or 0.
#ifndef NEAP_SRC_LINEAR_RECORDS_STEPS_H
#define NEAP_SRC_LINEAR_RECORDS_STEPS_H

#include <neap/records.h>

void *neap_records_place(neap_records *records, size_t size, size_t align, uint32_t *index, size_t gap);
void *neap_records_refit(neap_records *records, uint32_t index, size_t new_size, size_t align, size_t gap);
void neap_records_slide_down(neap_records *records, size_t gap);
void neap_records_forget(neap_records *records);

void *neap_checked_records_add(neap_records *records, size_t size, size_t align, uint32_t *index);
void *neap_checked_records_resize(neap_records *records, uint32_t index, size_t new_size, size_t align);
bool neap_checked_records_remove(neap_records *records, uint32_t index);
void neap_checked_records_compact(neap_records *records);
void neap_checked_records_reset(neap_records *records);
bool neap_checked_records_inspect(const neap_records *records);

#endif
