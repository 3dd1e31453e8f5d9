#include "../frozen.h"

#include <neap/cpp/block_pool.hpp>

int main() {
    neap::block_pool pool(NEAP_LAYOUT(double), 2);
    neap::pool_cursor cursor(pool);
    cursor.free(cursor.alloc());
    EXPECT(cursor.alloc());
    cursor.close();
    EXPECT(pool.stats().used == 1);
}
