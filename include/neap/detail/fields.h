// What NEAP_TYPED_TABLE does with each field of its list.
#ifndef NEAP_DETAIL_FIELDS_H
#define NEAP_DETAIL_FIELDS_H

#include <neap/detail/bytes.h>

// `Whole` is a struct of one T: as a template's argument, a vector type would lose its attributes.
// NEAP_WRITABLE_ is Whole, unless the check refuses T. With NEAP_UNTYPED_ and NEAP_MOVE_, it keeps the code
// that copies a refused field from adding errors of its own.
#ifdef __cplusplus
extern "C++" {
template <class Whole, bool is_accepted>
struct neap_writable_ {
    typedef Whole type;
};
template <class Whole>
struct neap_writable_<Whole, false> {
    typedef char type;
};
}

#if defined(__GNUC__) && !defined(__clang__)
#define NEAP_ENDS_PLAINLY_ __has_trivial_destructor
#else
#define NEAP_ENDS_PLAINLY_ __is_trivially_destructible
#endif
// Many vector types have an assignment of their own or an empty destructor, and are plain bytes all the same.
#define NEAP_IS_PLAIN_(Whole) (__is_trivially_assignable(Whole &, const Whole &) || NEAP_ENDS_PLAINLY_(Whole))
#define NEAP_IS_CONST_(T, Whole) (!__is_assignable(Whole &, Whole &&))
#define NEAP_WRITABLE_(T, Whole)                                                                             \
    neap_writable_<Whole, NEAP_IS_PLAIN_(Whole) && !NEAP_IS_CONST_(T, Whole)>::type
#define NEAP_UNTYPED_(pointer) const_cast<void *>(static_cast<const void *>(pointer))
#define NEAP_MOVE_(T, value) static_cast<T &&>(value)
#else
#define NEAP_IS_PLAIN_(Whole) 1
#define NEAP_IS_CONST_(T, Whole) _Generic((T *)0, T const * : 1, default : 0)
#define NEAP_WRITABLE_(T, Whole) __typeof__(_Generic((T *)0, T const * : 0, default : *(Whole *)0))
#define NEAP_UNTYPED_(pointer) ((void *)(pointer))
#define NEAP_MOVE_(T, value) (value)
#endif

// `char name[32]` would compile, and the copies would then write through name[32].
#define NEAP_FIELD_CHECK_(T, field)                                                                          \
    {                                                                                                        \
        struct alone_ {                                                                                      \
            char field;                                                                                      \
        };                                                                                                   \
        struct whole_ {                                                                                      \
            T item_;                                                                                         \
        };                                                                                                   \
        NEAP_STATIC_ASSERT_(sizeof(struct alone_) == 1 && offsetof(struct alone_, field) == 0,               \
                            "field " #field " is an array: give its type a typedef");                        \
        NEAP_STATIC_ASSERT_(!NEAP_IS_CONST_(T, struct whole_),                                               \
                            "field " #field " is const, but a table has to write it");                       \
        NEAP_STATIC_ASSERT_(NEAP_IS_PLAIN_(struct whole_),                                                   \
                            "field " #field " cannot be copied as bytes: use neap::table");                  \
    }

#define NEAP_FIELD_ITEM_(T, field) T field;
#define NEAP_FIELD_COLUMN_(T, field) T *field;
#define NEAP_FIELD_LAYOUT_(T, field) columns_[column_++] = NEAP_LAYOUT(T);
#define NEAP_FIELD_BIND_(T, field)                                                                           \
    self_->field = NEAP_CAST_(T *, neap_table_column(NEAP_TABLE_IN_(self_), column_++));
#define NEAP_FIELD_GET_(T, field) memcpy(NEAP_UNTYPED_(&value_->field), &self_->field[row_], sizeof(T));
#define NEAP_FIELD_MOVE_(T, field)                                                                           \
    memcpy(NEAP_UNTYPED_(&self_->field[row_]), &self_->field[last_], sizeof(T));

// For a memcpy, gcc builds a struct field on the stack, and its wide loads then wait for the narrow stores.
// An assignment stores the members directly; the wrapper lets it take an array too.
#if defined(__GNUC__) && !defined(__clang__)
#define NEAP_FIELD_SET_(T, field)                                                                            \
    {                                                                                                        \
        typedef struct __attribute__((__may_alias__)) {                                                      \
            T item_;                                                                                         \
        } whole_;                                                                                            \
        typedef NEAP_WRITABLE_(T, whole_) writable_;                                                         \
        void *to_ = NEAP_UNTYPED_(&self_->field[row_]), *from_ = NEAP_UNTYPED_(&value_.field);               \
        *NEAP_CAST_(writable_ *, to_) = *NEAP_CAST_(writable_ *, from_);                                     \
    }
#else
#define NEAP_FIELD_SET_(T, field) memcpy(NEAP_UNTYPED_(&self_->field[row_]), &value_.field, sizeof(T));
#endif

#endif
