// neap: allocators chosen by lifetime. This header includes all the others; start reading at common.h.
#ifndef NEAP_NEAP_H
#define NEAP_NEAP_H

#include <neap/arena.h>
#include <neap/array.h>
#include <neap/atomic_arena.h>
#include <neap/budgets.h>
#include <neap/checks.h>
#include <neap/common.h>
#include <neap/components.h>
#include <neap/count.h>
#include <neap/cursor.h>
#include <neap/double_stack.h>
#include <neap/frames.h>
#include <neap/handle.h>
#include <neap/hash.h>
#include <neap/heap.h>
#include <neap/layout.h>
#include <neap/malloc.h>
#include <neap/map.h>
#include <neap/pool.h>
#include <neap/pool_cursor.h>
#include <neap/ranges.h>
#include <neap/records.h>
#include <neap/ring.h>
#include <neap/scratch.h>
#include <neap/slots.h>
#include <neap/string_builder.h>
#include <neap/table.h>
#include <neap/telemetry.h>
#include <neap/telemetry_print.h>
#include <neap/text.h>
#include <neap/trace.h>
#include <neap/typed_table.h>

#endif
