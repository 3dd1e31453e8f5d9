// What packing slots and packing a table share: all of docs/saves-format.md but the entries and the items.
#ifndef NEAP_SRC_ITEMS_SAVE_H
#define NEAP_SRC_ITEMS_SAVE_H

#include "handles.h"
#include "little_endian.h"
#include <neap/table.h>

#ifdef __GNUC__
#define UNROLL_LOOP _Pragma("GCC unroll 13") // the checksum's inner loop, whole
#else
#define UNROLL_LOOP
#endif

enum { SAVE_ENTRY_SIZE = 8, SAVE_AGE_SIZE = 4, SAVE_CHECKSUM_SIZE = 16 };

/// Long loops go by batches, whose constant length lets gcc vectorise them at -O2.
enum { SAVE_BATCH = 256 };

/// A container, as far as the format cares.
typedef struct {
    const neap_region_ *region;
    const neap_handles_ *handles;
    size_t item_size;
    const neap_column_ *columns;
    unsigned column_count; ///< 0 for slots
} neap_save_shape;

/// Where the parts begin. `size` is SIZE_MAX if they could not lie in memory.
typedef struct {
    size_t items, entries, ages, size;
} neap_save_plan;

// ---- Writing ---------------------------------------------------------------------------------------------

/// Its size is 0 for a container that is not set up.
neap_save_plan neap_save_plan_of(neap_save_shape shape);

/// Checks the arguments of a pack, and if they are good writes the header and the ages.
neap_result neap_save_begin(neap_save_shape shape, unsigned char *out, size_t out_size, size_t *written);

/// Writes the checksum, once the caller has written the entries and the items.
void neap_save_finish(unsigned char *out, size_t size);

// ---- Reading ---------------------------------------------------------------------------------------------

/// Packed bytes that are whole, and that the container has the capacity for.
typedef struct {
    neap_handles_ handles; ///< the numbers in the header; it points to nothing
    uint32_t count;
    const unsigned char *entries, *ages, *items;
} neap_save;

/// Checks all but the live entries, of which there are at most `count`, or in a keyed table the keys.
neap_result neap_save_open(neap_save *save, neap_save_shape shape, const unsigned char *bytes, size_t size);

/// Gives handles that are not keyed the save's state, once that has passed every check.
void neap_save_restore_handles(const neap_save *save, neap_handles_ *handles);

static inline neap_entry_ saved_entry(const unsigned char *entries, size_t index) {
    const unsigned char *at = entries + index * SAVE_ENTRY_SIZE;
    return (neap_entry_){load_little_u32(at), load_little_u32(at + 4)};
}

// ---- Parts of the above ----------------------------------------------------------------------------------

void neap_save_checksum(const unsigned char *bytes, size_t size, unsigned char checksum[SAVE_CHECKSUM_SIZE]);

/// Whether the retired slots are as many as the header says, and the free stack and the ages each link as
/// many slots as they should, all of their kind, and then end.
bool neap_save_lists_are_whole(const neap_save *save);

#endif
