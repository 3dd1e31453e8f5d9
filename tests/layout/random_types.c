// The compiler judges what `neap layout` says of random types: each claim becomes a static assertion, or for
// a bit-field or a base a check in a program. NEAP_LAYOUT_ROUNDS=N runs N times as many.
#include "generate.h"
#include "workshop.h"

#include <string.h>

enum { SPECIMENS = 150, MOST_PERMUTED = 5 };

typedef struct {
    const char *compiler;
    bool is_cpp, states_rules;
    specimen all[SPECIMENS];
    GString *claims, *checks;
    unsigned proposals, permutations;
} trial;

G_GNUC_PRINTF(2, 3) static void claim(trial *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append(run->claims, run->is_cpp ? "static_assert(" : "_Static_assert(");
    g_string_append_vprintf(run->claims, format, arguments);
    g_string_append(run->claims, ", \"\");\n");
    va_end(arguments);
}

static void claim_members(trial *run, const char *type, json_t *members) {
    for (size_t i = 0; i < json_array_size(members); i++) {
        json_t *member = json_array_get(members, i);
        const char *name = text_at(member, "name");
        if (json_object_get(member, "is_estimated"))
            assert_true(!run->states_rules || strcmp(text_at(member, "kind"), "virtual_base") == 0);
        else if (json_object_get(member, "bit_size"))
            g_string_append_printf(run->checks, "CHECK_BITS(%s, %s, %lld, %lld);\n", type, name,
                                   integer_at(member, "bit_offset"), integer_at(member, "bit_size"));
        else if (strstr(text_at(member, "kind"), "base") && integer_at(member, "size") > 0)
            g_string_append_printf(run->checks, "CHECK_BASE(%s, %s, %lld);\n", type, text_at(member, "type"),
                                   integer_at(member, "offset"));
        else if (*name)
            claim(run, "__builtin_offsetof(%s, %s) == %lld", type, name, integer_at(member, "offset"));
        if (*name && !json_object_get(member, "bit_size") && integer_at(member, "size") > 0)
            claim(run, "sizeof(((%s *)0)->%s) == %lld", type, name, integer_at(member, "size"));
    }
}

static void claim_proposal(trial *run, unsigned index, json_t *type) {
    json_t *proposal = json_object_get(type, "proposal");
    g_autofree char *old_name = g_strdup_printf(" s%u ", index);
    g_autofree char *new_name = g_strdup_printf(" proposed%u ", index);
    g_autoptr(GString) declaration = g_string_new(text_at(proposal, "declaration"));
    assert_int_equal(g_string_replace(declaration, old_name, new_name, 1), 1);
    g_string_replace(declaration, "();", "() {}", 0);
    g_string_append(run->claims, declaration->str);
    g_autofree char *proposed = g_strconcat("struct", new_name, NULL);
    claim(run, "sizeof(%s) == %lld", proposed, integer_at(type, "best_size"));
    claim(run, "__alignof__(%s) == __alignof__(struct s%u)", proposed, index);
    claim_members(run, proposed, json_object_get(proposal, "members"));
    assert_int_equal(json_array_size(json_object_get(proposal, "members")),
                     json_array_size(json_object_get(type, "members")));
    run->proposals++;
}

static void claim_no_smaller(trial *run, const specimen *type, unsigned *order, unsigned placed,
                             json_int_t size) {
    unsigned movable = type->field_count - type->is_last_fixed;
    if (placed == movable) {
        g_autofree char *name = g_strdup_printf("permuted%u", run->permutations++);
        append_definition(run->claims, type, name, order);
        claim(run, "sizeof(struct %s) >= %lld", name, size);
    }
    for (unsigned i = placed; i < movable; i++) {
        unsigned before = order[placed];
        order[placed] = order[i], order[i] = before;
        claim_no_smaller(run, type, order, placed + 1, size);
        order[i] = order[placed], order[placed] = before;
    }
}

static void claim_type(trial *run, unsigned index, json_t *report) {
    const specimen *made = &run->all[index];
    g_autofree char *name = g_strdup_printf("s%u", index);
    g_autofree char *spelled = g_strconcat(made->is_union ? "union " : "struct ", name, NULL);
    json_t *type = type_named(report, name);
    claim(run, "sizeof(%s) == %lld", spelled, integer_at(type, "size"));
    if (!json_is_null(json_object_get(type, "align")))
        claim(run, "__alignof__(%s) == %lld", spelled, integer_at(type, "align"));
    claim_members(run, spelled, json_object_get(type, "members"));
    if (json_is_object(json_object_get(type, "proposal")))
        claim_proposal(run, index, type);

    bool is_smallest = json_is_true(json_object_get(type, "is_smallest"));
    if (made->is_plain && run->states_rules && !is_smallest)
        fail_msg("%s: %s is left unsolved: %s", run->compiler, name, json_dumps(type, 0));
    unsigned order[MAX_FIELDS] = {0, 1, 2, 3, 4, 5};
    if (is_smallest && !made->is_union && made->field_count <= MOST_PERMUTED)
        claim_no_smaller(run, made, order, 0, integer_at(type, "best_size"));
}

static void write_specimens(trial *run, uint64_t seed) {
    g_autoptr(GString) source = g_string_new(prelude(run->is_cpp));
    g_autoptr(GString) uses = g_string_new("#include \"specimens.h\"\n");
    for (unsigned i = 0; i < SPECIMENS; i++) {
        generate(run->all, i, run->is_cpp, &seed);
        g_autofree char *name = g_strdup_printf("s%u", i);
        append_definition(source, &run->all[i], name, NULL);
        g_string_append_printf(uses, "%s %s v%u;\n", run->all[i].is_union ? "union" : "struct", name, i);
    }
    write_file("specimens.h", source->str);
    write_file("specimens", uses->str);
}

static void judge(const char *compiler, bool is_cpp, uint64_t seed) {
    static trial run;
    g_autoptr(GString) claims = g_string_new("#include \"specimens.h\"\n#include \"checks.h\"\n");
    g_autoptr(GString) checks = g_string_new("int main(void) {\n");
    run = (trial){.compiler = compiler, .is_cpp = is_cpp, .claims = claims, .checks = checks};
    run.states_rules = strstr(compiler, "-grecord-gcc-switches") != NULL;
    write_specimens(&run, seed);
    const char *language = is_cpp ? "-x c++ -std=c++17" : "-x c";
    shell("%s %s -w -c specimens -o specimens.o", compiler, language);
    g_autoptr(json_t) report = layout_json("specimens.o");
    for (unsigned i = 0; i < SPECIMENS; i++)
        claim_type(&run, i, report);
    assert_true(run.proposals >= SPECIMENS / 8 && run.permutations >= 500);

    g_string_append_printf(claims, "%sreturn failures;\n}\n", checks->str);
    write_file("claims", claims->str);
    shell("%s -g0 %s -w claims -o judge && ./judge", compiler, language);
}

static void judge_rounds(const char *compiler, bool is_cpp, uint64_t seed) {
    const char *wanted = g_getenv("NEAP_LAYOUT_ROUNDS");
    for (uint64_t round = 0; round < (wanted ? g_ascii_strtoull(wanted, NULL, 10) : 1); round++)
        judge(compiler, is_cpp, seed + 4 * round);
}

#define SYSTEM_V " -mno-ms-bitfields -grecord-gcc-switches"

// Only DWARF 5 has _Atomic, so C is read from that, and C++ from DWARF 4.
TEST(gcc_agrees_on_c) {
    judge_rounds("gcc -gdwarf-5" SYSTEM_V, false, 1);
}

TEST(clang_agrees_on_c) {
    judge_rounds("clang -gdwarf-5" SYSTEM_V, false, 2);
}

TEST(gcc_agrees_on_cpp) {
    judge_rounds("g++ -gdwarf-4" SYSTEM_V, true, 3);
}

TEST(clang_agrees_on_cpp) {
    judge_rounds("clang++ -gdwarf-4" SYSTEM_V, true, 4);
}

TEST(gcc_agrees_under_microsofts_rules) {
    judge_rounds("gcc -gdwarf-5 -mms-bitfields -grecord-gcc-switches", false, 5);
}

// Unrecorded, the flag looks as the attribute ms_struct does.
TEST(a_proposal_holds_under_either_rules_if_they_are_not_recorded) {
    judge_rounds("gcc -gdwarf-5 -mms-bitfields -gno-record-gcc-switches", false, 6);
    judge_rounds("gcc -gdwarf-5", false, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcc_agrees_on_c),
        cmocka_unit_test(clang_agrees_on_c),
        cmocka_unit_test(gcc_agrees_on_cpp),
        cmocka_unit_test(clang_agrees_on_cpp),
        cmocka_unit_test(gcc_agrees_under_microsofts_rules),
        cmocka_unit_test(a_proposal_holds_under_either_rules_if_they_are_not_recorded),
    };
    return RUN_IN_WORKSHOP(tests);
}
