#include "trials.h"

#include <lauxlib.h>
#include <lualib.h>
#include <neap/adapters/lua.h>
#include <string.h>

#ifndef LUA_OK // before 5.2
#define LUA_OK 0
#endif

// Tables that grow and shrink, closures, a coroutine, a deep stack and a string buffer too large for C's.
static const char script[] =
    "local words, counts = {}, {}\n"
    "local next_word = coroutine.wrap(function()\n"
    "    for i = 1, math.huge do coroutine.yield(('%x'):format(i * i % 97):rep(i % 9 + 1)) end\n"
    "end)\n"
    "for i = 1, ... do\n"
    "    local word = next_word()\n"
    "    words[i], counts[word] = word, (counts[word] or 0) + 1\n"
    "    words[i] = (function() return word .. '=' .. counts[word] end)()\n"
    "end\n"
    "table.sort(words)\n"
    "local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end\n"
    "counts = depth(100)\n"
    "collectgarbage()\n"
    "return table.concat(words, ' '):gsub('%d', '<%0>') .. counts";

static lua_Integer word_count;
static uint64_t *script_digest;

static int run_script(lua_State *lua) {
    luaL_openlibs(lua);
    if (luaL_loadstring(lua, script) != LUA_OK)
        return lua_error(lua);
    lua_pushinteger(lua, word_count);
    lua_call(lua, 1, 1);
    size_t size = 0;
    const char *text = lua_tolstring(lua, -1, &size);
    add_to_digest(script_digest, text, size);
    return 0;
}

static bool work(neap_heap *heap, uint64_t *digest) {
    lua_State *lua = heap ? lua_newstate(neap_lua_alloc, heap) : luaL_newstate();
    if (!lua)
        return false;
    script_digest = digest;
#if LUA_VERSION_NUM >= 502
    lua_pushcfunction(lua, run_script);
    int status = lua_pcall(lua, 0, 0, 0);
#else // where pushing a function allocates, and so may fail
    int status = lua_cpcall(lua, run_script, NULL);
#endif
    if (status != LUA_OK)
        assert_non_null(strstr(lua_tostring(lua, -1), "not enough memory"));
    lua_close(lua);
    return status == LUA_OK;
}

static const trial subject = {.work = work};

TEST(a_script_gives_the_same_result) {
    word_count = 8000;
    assert_true(try_with_room(subject).allocs > 8000);
}

// LuaJIT crashes on a refusal inside lua_newstate, whatever the allocator.
#ifdef LUA_JITLIBNAME
static const bool survives_any_refusal = false;
#else
static const bool survives_any_refusal = true;
#endif

TEST(each_refusal_is_an_error_or_is_overcome) {
    only_if(survives_any_refusal);
    word_count = 60;
    trial_outcomes outcomes = try_each_refusal(subject);
    assert_true(outcomes.gave_up > 0 && (outcomes.recovered > 0 || LUA_VERSION_NUM < 502));
}

TEST(only_lua_5_2_and_later_collect_their_garbage_and_ask_again) {
    neap_heap heap;
    assert_int_equal(neap_heap_init(&heap, &(neap_desc){.size = 256 << 10}), NEAP_OK);
    lua_State *lua = lua_newstate(neap_lua_alloc, &heap);
    require(lua);
    assert_int_equal(luaL_loadstring(lua, "for i = 1, ... do garbage = {i} end"), LUA_OK);
    lua_gc(lua, LUA_GCSTOP, 0);
    lua_pushvalue(lua, 1);
    lua_pushinteger(lua, 100000);
    assert_int_equal(lua_pcall(lua, 1, 0, 0), LUA_VERSION_NUM >= 502 ? LUA_OK : LUA_ERRMEM);
    assert_true(neap_heap_stats(&heap).failures > 0);

    lua_gc(lua, LUA_GCCOLLECT, 0);
    lua_pushvalue(lua, 1);
    lua_pushinteger(lua, 100);
    assert_int_equal(lua_pcall(lua, 1, 0, 0), LUA_OK);
    lua_close(lua);
    close_empty_heap(&heap);
}

TEST(a_small_budget_is_an_error) {
    only_if(survives_any_refusal);
    word_count = 1000;
    assert_true(try_small_budgets(subject).gave_up > 0);
}

TEST(the_old_size_of_no_block_is_ignored_and_a_full_heap_lets_a_block_shrink) {
    neap_heap heap;
    assert_int_equal(neap_heap_init(&heap, &(neap_desc){.size = 64 << 10}), NEAP_OK);
    assert_null(neap_lua_alloc(&heap, NULL, LUA_TTABLE, 0));
    assert_int_equal(neap_heap_stats(&heap).allocs, 0);

    size_t all = neap_heap_largest_request(&heap);
    void *block = neap_lua_alloc(&heap, NULL, LUA_TUSERDATA, all);
    assert_non_null(block);
    assert_null(neap_lua_alloc(&heap, NULL, LUA_TTHREAD, 1)); // would be a shrink if the tag were a size
    assert_null(neap_lua_alloc(&heap, block, all, all + 16));
    assert_ptr_equal(neap_lua_alloc(&heap, block, all, 1), block);
    assert_null(neap_lua_alloc(&heap, block, 1, 0));
    close_empty_heap(&heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_gives_the_same_result),
        cmocka_unit_test(each_refusal_is_an_error_or_is_overcome),
        cmocka_unit_test(only_lua_5_2_and_later_collect_their_garbage_and_ask_again),
        cmocka_unit_test(a_small_budget_is_an_error),
        cmocka_unit_test(the_old_size_of_no_block_is_ignored_and_a_full_heap_lets_a_block_shrink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
