#include "../frozen.h"

#include <neap/pool_cursor.h>

PIN_FUNCTION(neap_pool_cursor_open, neap_pool_cursor(neap_pool *));
PIN_FUNCTION(neap_pool_cursor_alloc, void *(neap_pool_cursor *));
PIN_FUNCTION(neap_pool_cursor_free, void(neap_pool_cursor *, void *));
PIN_FUNCTION(neap_pool_cursor_close, void(neap_pool_cursor *));

int main(void) {
    neap_pool pool;
    EXPECT(neap_pool_init(&pool, NEAP_LAYOUT(double), 2, NULL) == NEAP_OK);
    neap_pool_cursor cursor = neap_pool_cursor_open(&pool);
    neap_pool_cursor_free(&cursor, neap_pool_cursor_alloc(&cursor));
    EXPECT(neap_pool_cursor_alloc(&cursor));
    neap_pool_cursor_close(&cursor);
    EXPECT(neap_pool_stats(&pool).used == 1);
    neap_pool_destroy(&pool);
}
