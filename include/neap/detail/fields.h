// What NEAP_TYPED_TABLE does with each field of its list.
#ifndef NEAP_DETAIL_FIELDS_H
#define NEAP_DETAIL_FIELDS_H

#include <neap/detail/bytes.h>

// NEAP_WRITABLE_(T) is T, unless the check refuses T. With NEAP_UNTYPED_ and NEAP_MOVE_, it keeps the code
// that copies a refused field from adding errors of its own.
#ifdef __cplusplus
#if defined(__GNUC__) && !defined(__clang__)
#define NEAP_ENDS_PLAINLY_ __has_trivial_destructor
#else
#define NEAP_ENDS_PLAINLY_ __is_trivially_destructible
#endif

extern "C++" {
template <class T, bool is_refused>
struct neap_writable_ {
    typedef T type;
};
template <class T>
struct neap_writable_<T, true> {
    typedef char type;
};

template <class T>
struct neap_field_ {
    struct whole {
        T item;
    };
    // Many vector types have an assignment of their own or an empty destructor, and are plain bytes all the
    // same.
    static const bool is_plain =
        __is_trivially_assignable(whole &, const whole &) || NEAP_ENDS_PLAINLY_(whole);
    static const bool is_const = false;
    typedef typename neap_writable_<T, !is_plain>::type writable;
};
template <class T>
struct neap_field_<const T> : neap_field_<T> {
    static const bool is_const = true;
};
}
#define NEAP_IS_CONST_(T) neap_field_<T>::is_const
#define NEAP_IS_PLAIN_(T) neap_field_<T>::is_plain
#define NEAP_WRITABLE_(T) neap_field_<T>::writable
#define NEAP_UNTYPED_(pointer) const_cast<void *>(static_cast<const void *>(pointer))
#define NEAP_MOVE_(T, value) static_cast<T &&>(value)
#else
#define NEAP_IS_CONST_(T) _Generic((T *)0, T const * : 1, default : 0)
#define NEAP_IS_PLAIN_(T) 1
#define NEAP_WRITABLE_(T) __typeof__(_Generic((T *)0, T const * : 0, default : *(T *)0))
#define NEAP_UNTYPED_(pointer) ((void *)(pointer))
#define NEAP_MOVE_(T, value) (value)
#endif

// `char name[32]` would compile, and the copies would then write through name[32].
#define NEAP_FIELD_CHECK_(T, field)                                                                          \
    {                                                                                                        \
        struct alone_ {                                                                                      \
            char field;                                                                                      \
        };                                                                                                   \
        NEAP_STATIC_ASSERT_(sizeof(struct alone_) == 1 && offsetof(struct alone_, field) == 0,               \
                            "field " #field " is an array: give its type a typedef");                        \
        NEAP_STATIC_ASSERT_(!NEAP_IS_CONST_(T), "field " #field " is const, but a table has to write it");   \
        NEAP_STATIC_ASSERT_(NEAP_IS_PLAIN_(T),                                                               \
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
            NEAP_WRITABLE_(T) item_;                                                                         \
        } whole_;                                                                                            \
        void *to_ = NEAP_UNTYPED_(&self_->field[row_]), *from_ = NEAP_UNTYPED_(&value_.field);               \
        *NEAP_CAST_(whole_ *, to_) = *NEAP_CAST_(whole_ *, from_);                                           \
    }
#else
#define NEAP_FIELD_SET_(T, field) memcpy(NEAP_UNTYPED_(&self_->field[row_]), &value_.field, sizeof(T));
#endif

#endif
