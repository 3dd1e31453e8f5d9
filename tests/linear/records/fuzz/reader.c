// Whatever the reader accepts lies inside the input, in order. ASan watches every read.
#include <neap/records.h>
#include <stdlib.h>
#include <string.h>

static void expect(bool holds) {
    if (!holds)
        abort();
}

static void read_all(const neap_records_view *view, const uint8_t *data, size_t size) {
    const uint8_t *end = data, *record;
    size_t length;
    for (uint32_t i = 0; (record = neap_records_view_next(view, &i, &length)); i++) {
        expect(record >= end && length <= size && (size_t)(record - data) <= size - length);
        end = record + length;
        uint8_t copy[16];
        neap_result result = neap_records_view_read(view, i, copy, sizeof copy, NULL);
        expect(length > sizeof copy ? result == NEAP_NO_MEMORY : memcmp(copy, record, length) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    neap_records_view view;
    bool is_accepted = neap_records_open(&view, data, size) == NEAP_OK;
    expect(is_accepted || neap_records_view_count(&view) == 0);
    expect(!neap_records_view_get(&view, neap_records_view_count(&view), NULL));
    read_all(&view, data, size);
    expect(!is_accepted || neap_records_open(&view, data, size - 1) == NEAP_BAD_DATA);
    return 0;
}
