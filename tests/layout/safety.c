// What a proposal must not break: a payload behind the struct, bit-fields under Microsoft's rules, and a base
// that is longer than its debug information says.
#include "workshop.h"

#include <string.h>

static const char *const c_compilers[] = {"gcc", "clang"};

// The drawing of the type `subject` in `source`.
static const char *drawing_of(const char *compiler, const char *source) {
    write_file("subject", source);
    shell("%s -g -w -x %s -c subject -o subject.o", compiler, strstr(compiler, "++") ? "c++" : "c");
    return layout("subject.o --type subject")->out;
}

static const char *drawing_with_members(const char *compiler, const char *members) {
    g_autofree char *source = g_strdup_printf("typedef long tail[1];\n"
                                              "struct inner { int count; int items[]; };\n"
                                              "struct subject { char a; double d; char b; %s } subject;\n",
                                              members);
    return drawing_of(compiler, source);
}

TEST(a_payload_stays_last_in_every_spelling) {
    static const char *const spellings[][2] = {
        {"union { long words[0]; char bytes[0]; };", "bytes[0];\n    };\n};"},
        {"union { char bytes[1]; long word; } u;", "} u;\n};"},
        {"struct { struct {} none; long words[]; };", "words[];\n    };\n};"},
        {"struct { union { long words[1]; }; } s;", "} s;\n};"},
        {"struct inner inner;", "inner inner;\n};"},
        {"tail words;", "tail words;\n};"},
        {"double rows[1][4];", "rows[1][4];\n};"},
        {"double values[1]; char end[0];", "double values[1];\n    char end[0];\n};"},
        {"double values[0]; char bytes[0];", "double values[0];\n    char bytes[0];\n};"},
        {"double values[4];", "values[4];\n};"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        for (size_t j = 0; j < COUNT_OF(c_compilers); j++)
            expect_text(drawing_with_members(c_compilers[j], spellings[i][0]), spellings[i][1]);
}

TEST(a_payload_or_a_mark_in_the_middle_rules_a_proposal_out) {
    expect_text(drawing_with_members("gcc", "struct inner head; int room[8];"),
                "No proposal: head ends in an array of no length");
    expect_text(drawing_with_members("gcc", "struct {} mark; int n;"), "No proposal: mark has no length");
}

TEST(a_payload_that_loses_alignment_comes_with_a_caution) {
    expect_text(drawing_with_members("gcc", "long n; char bytes[];"), "less aligned than it was");
    assert_null(strstr(drawing_with_members("gcc", "long n; long words[];"), "less aligned"));
}

TEST(a_claim_of_the_least_size_says_what_was_kept_last) {
    expect_text(drawing_of("gcc", "struct subject { char a; _Alignas(16) char data[1]; } subject;"),
                "No order that keeps data last is smaller.");
}

static const char unit[] = "{ char alive : 1; int health; short team : 1; long id; char seen : 1; } subject;";

TEST(bit_fields_follow_microsofts_rules_by_flag_or_attribute) {
    static const char *const builds[][2] = {{"gcc -mms-bitfields", ""},
                                            {"clang -mms-bitfields", ""},
                                            {"gcc", "__attribute__((ms_struct))"},
                                            {"clang", "__attribute__((ms_struct))"},
                                            {"gcc", ""}};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        g_autofree char *source = g_strdup_printf("struct %s subject %s", builds[i][1], unit);
        const char *drawing = drawing_of(builds[i][0], source);
        expect_text(drawing, "Reordered, it is 16 bytes");
        const char *body = strstr(drawing, "subject {"), *end = strstr(drawing, "};");
        g_autofree char *pasted =
            g_strdup_printf("struct %s %.*s};\n_Static_assert(sizeof(struct subject) == 16, \"\");\n",
                            builds[i][1], (int)(end - body), body);
        write_file("pasted.c", pasted);
        shell("%s -fsyntax-only pasted.c", builds[i][0]);
    }
}

TEST(an_order_that_only_one_set_of_rules_shrinks_needs_the_flag) {
    const char *source = "struct subject { unsigned on : 1; void *owner; char kind; int n; } subject;";
    expect_text(drawing_of("gcc", source), "No proposal: its size in another order depends on whether");
    expect_text(drawing_of("gcc -mms-bitfields", source), "No order is smaller.");
    expect_text(drawing_of("gcc -mno-ms-bitfields", source), "Reordered, it is 16 bytes");
    expect_text(drawing_of("clang -mno-ms-bitfields -grecord-gcc-switches", source), "it is 16 bytes");
}

static const char *drawing_with_base(const char *base, const char *members) {
    g_autofree char *source =
        g_strdup_printf("class base { int n; %s };\nstruct subject : base { %s } subject;\n", base, members);
    return drawing_of("g++", source);
}

TEST(a_bases_tail_padding_may_hold_an_unnamed_bit_field) {
    expect_text(drawing_with_base("char on : 1; int : 23;", "int m; char a;"),
                "No proposal: a smaller order needs its base's tail padding");
    expect_text(drawing_with_base("char c;", "int m; char a;"), "if the base ends in an unnamed bit-field");

    const char *drawing = drawing_with_base("char c;", "char a; int m; char b;"); // a shows where it ends
    expect_text(drawing, "Reordered, it is 12 bytes");
    assert_null(strstr(drawing, "unnamed"));

    drawing = drawing_with_base("char c; int : 24;", "int m; char a; double d; char b;"); // not needed
    expect_text(drawing, "Reordered, it is 24 bytes");
    expect_text(drawing, "base {\n    double d;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payload_stays_last_in_every_spelling),
        cmocka_unit_test(a_payload_or_a_mark_in_the_middle_rules_a_proposal_out),
        cmocka_unit_test(a_payload_that_loses_alignment_comes_with_a_caution),
        cmocka_unit_test(a_claim_of_the_least_size_says_what_was_kept_last),
        cmocka_unit_test(bit_fields_follow_microsofts_rules_by_flag_or_attribute),
        cmocka_unit_test(an_order_that_only_one_set_of_rules_shrinks_needs_the_flag),
        cmocka_unit_test(a_bases_tail_padding_may_hold_an_unnamed_bit_field),
    };
    return RUN_IN_WORKSHOP(tests);
}
