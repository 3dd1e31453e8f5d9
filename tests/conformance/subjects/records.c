#include "conformance/subject.h"

#include <neap/records.h>

DEFINE_SUBJECT_BASICS(records);
DEFINE_SUBJECT_OWNS(records);

static neap_result init(void *self, const neap_desc *desc) {
    return neap_records_init(self, desc);
}

static bool add(void *self, size_t size, size_t align, grant *granted) {
    granted->address = neap_records_add(self, size, align, &granted->handle.index);
    return granted->address != NULL;
}

static void remove_record(void *self, grant record) {
    neap_records_remove(self, record.handle.index);
}

static bool resize(void *self, grant *record, size_t new_size, size_t align) {
    record->address = neap_records_resize(self, record->handle.index, new_size, align);
    return record->address != NULL;
}

static bool get(const void *self, grant *record) {
    record->address = neap_records_get(self, record->handle.index, NULL);
    return record->address != NULL;
}

const conformance_subject subject = {
    SUBJECT_BASICS(records),
    .owns = owns,
    .traits = ROUNDS_SIZES | IS_SHARED | ALIGNS_AS_ITS_BUFFER,
    .init = init,
    .alloc = add,
    .free = remove_record,
    .resize = resize,
    .get = get,
};
