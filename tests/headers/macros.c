// Uses each public macro, in the common subset of C and C++. With any one of the mistakes below defined, it
// must not compile.
#include <neap/neap.h>

typedef struct {
    int32_t x, y;
} bullet;

typedef struct {
    int health;
} enemy;

NEAP_TYPED_SLOTS(bullets, bullet);
NEAP_TYPED_SLOTS(enemies, enemy);

// Every kind of field that a table takes.
typedef char label[8];
#define UNIT_FIELDS(X) X(bullet, shot) X(label, name) X(const char *, motto) X(units_handle, leader)
NEAP_TYPED_TABLE(units, UNIT_FIELDS);

NEAP_TYPED_HANDLE(squad_handle);
typedef struct {
    squad_handle rival;
} squad;
NEAP_TYPED_SLOTS_WITH_HANDLE(squads, squad, squad_handle);

typedef enum { RED, BLUE } team;
NEAP_TYPED_ARRAY(bullet_list, bullet);
NEAP_TYPED_ARRAY(motto_list, const char *);
NEAP_TYPED_MAP(by_team, team, bullet_list);
NEAP_TYPED_MAP(by_address, const enemy *, bool); // NOLINT(bugprone-sizeof-expression): of the key
NEAP_TYPED_MAP_BY_TEXT(by_name, enemy *);
NEAP_TYPED_MAP_BY_BYTES(by_handle, enemies_handle, int);

NEAP_ASSERT_SIZE(bullet, 8);
NEAP_ASSERT_FITS(bullet, 8);
NEAP_ASSERT_ALIGN(bullet, 4);
NEAP_ASSERT_SIZE(neap_counter, NEAP_CACHE_LINE);

#if defined(WRONG_SIZE)
NEAP_ASSERT_SIZE(bullet, 12);
#elif defined(TOO_LARGE)
NEAP_ASSERT_FITS(bullet, 7);
#elif defined(WRONG_ALIGNMENT)
NEAP_ASSERT_ALIGN(bullet, 8);
#elif defined(WRONG_HANDLE)
static inline bullet *mistake(bullets *all, enemies_handle handle) {
    return bullets_get(all, handle);
}
#elif defined(WRONG_POINTER)
static inline enemy *mistake(neap_arena *arena) {
    return NEAP_NEW(arena, bullet, 1);
}
#elif defined(WRONG_OWN_HANDLE)
static inline enemy *mistake(enemies *all, const squad *one) {
    return enemies_get(all, one->rival);
}
#elif defined(STRUCT_KEY)
NEAP_TYPED_MAP(mistake, bullet, int);
#elif defined(TEXT_KEY)
NEAP_TYPED_MAP(mistake, const char *, int);
#elif defined(FLOAT_KEY)
NEAP_TYPED_MAP(mistake, float, int);
#elif defined(PADDED_KEY) // only C++ can tell
typedef struct {
    char layer;
    int id;
} padded;
NEAP_TYPED_MAP_BY_BYTES(mistake, padded, int);
#elif defined(OWNING_ITEM)
struct owning {
    ~owning();
};
NEAP_TYPED_ARRAY(mistake, owning);
#elif defined(WRONG_FORMAT)
static inline char *mistake(neap_arena *arena) {
    return neap_arena_printf(arena, "%s", 1);
}
#endif

static neap_desc desc;

static bool typed_slots_work(void) {
    bullets all;
    desc.flags = NEAP_RECYCLE_OLDEST;
    if (bullets_init(&all, 2, &desc) != NEAP_OK)
        return false;
    const bullets_handle first = bullets_add(&all);
    const bullets_handle second = bullets_add(&all);
    bullets_get(&all, first)->x = 3;
    bullets_get(&all, second)->x = 4;
    int digits = 0;
    bullets_handle at = {neap_handle_null()};
    for (const bullet *item; (item = bullets_next(&all, &at));)
        digits = digits * 10 + item->x;
    const bool works = digits == 34 && bullets_remove(&all, bullets_oldest(&all)) &&
                       !bullets_get(&all, first) && bullets_get(&all, second);
    neap_slots_destroy(&all.slots);
    return works;
}

static bool typed_blocks_work(void) {
    static const neap_layout layout = NEAP_LAYOUT_INIT(bullet);
    neap_arena arena;
    desc.flags = 0;
    desc.size = 10 * NEAP_LAYOUT(bullet).size;
    if (neap_arena_init(&arena, &desc) != NEAP_OK)
        return false;
    size_t count = 1; // each macro must step it once
    const bullet *one = NEAP_NEW(&arena, bullet, count++);
    const bullet *two = NEAP_NEW_ZEROED(&arena, bullet, count++);
    neap_cursor cursor = neap_arena_cursor(&arena);
    const bullet *three = NEAP_CURSOR_NEW(&cursor, bullet, count++);
    neap_cursor_close(&cursor);
    const bool works = two == one + 1 && three == one + 3 && neap_arena_stats(&arena).used == 6 * layout.size;
    neap_arena_destroy(&arena);
    return works;
}

// A map's value may be an array, which the map moves but does not destroy.
static bool typed_containers_work(void) {
    neap_arena arena;
    desc.size = 8192;
    if (neap_arena_init(&arena, &desc) != NEAP_OK)
        return false;
    by_team shots;
    by_team_init(&shots, neap_arena_allocator(&arena));
    bool works = true;
    for (int32_t i = 0; works && i < 9; i++) {
        bullet_list *list = by_team_get_or_add(&shots, i % 2 ? RED : BLUE);
        if (list && i < 2)
            bullet_list_init(list, neap_arena_allocator(&arena));
        const bullet shot = {i, 0};
        works = list && bullet_list_push(list, shot);
    }
    const bullet_list *red = by_team_get(&shots, RED);
    works = works && red && red->count == 4 && red->items[3].x == 7;
    neap_arena_destroy(&arena);
    return works;
}

int main(void) {
    return typed_slots_work() && typed_blocks_work() && typed_containers_work() ? 0 : 1;
}
