// Takes each input as a whole file, and again as the columns of a chunk, to get past the checksum.
#include "../support/describe.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_free(describe(bytes, size));

    // Byte i goes to one of the columns in turn, so that every column has something to give.
    g_autofree uint8_t *dealt = g_malloc(COLUMN_COUNT * size + 1);
    column columns[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        columns[i].begin = columns[i].end = dealt + i * size;
    for (size_t i = 0; i < size; i++) {
        size_t name = i % 16 >= 14 ? COLUMN_OVERFLOWS + i % 2 : MIN(i % 16, COLUMN_DETAILS);
        *columns[name].end++ = name == COLUMN_RECORDS ? bytes[i] % (RECORD_KERNEL_EVENTS + 2) : bytes[i];
    }
    g_free(describe_columns(columns));
    return 0;
}
