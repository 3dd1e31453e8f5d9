// The calls that every typed front passes straight on. `Untyped` is neap_slots or neap_table, which is both
// the type of the front's `member` and the prefix of its functions.
#ifndef NEAP_DETAIL_TYPED_CALLS_H
#define NEAP_DETAIL_TYPED_CALLS_H

#include <neap/detail/compiler.h>

#define NEAP_TYPED_FUNCTION_ NEAP_MAYBE_UNUSED_ static inline

// The cast spares a table's field called `table` all errors but "duplicate member".
#ifdef __cplusplus
#define NEAP_WRAPPED_(T, self, member)                                                                       \
    static_cast<T *>(const_cast<void *>(static_cast<const void *>(&(self)->member)))
#else
#define NEAP_WRAPPED_(T, self, member) ((T *)&(self)->member)
#endif

#define NEAP_TYPED_CALLS_(name, Untyped, member)                                                             \
    NEAP_TYPED_FUNCTION_ void name##_reset(struct name *self_) {                                             \
        Untyped##_reset(NEAP_WRAPPED_(Untyped, self_, member));                                              \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ uint32_t name##_count(const struct name *self_) {                                   \
        return Untyped##_count(NEAP_WRAPPED_(const Untyped, self_, member));                                 \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ bool name##_is_full(const struct name *self_) {                                     \
        return Untyped##_is_full(NEAP_WRAPPED_(const Untyped, self_, member));                               \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_result name##_copy(struct name *to_, const struct name *from_) {               \
        return Untyped##_copy(NEAP_WRAPPED_(Untyped, to_, member),                                           \
                              NEAP_WRAPPED_(const Untyped, from_, member));                                  \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ size_t name##_packed_size(const struct name *self_) {                               \
        return Untyped##_packed_size(NEAP_WRAPPED_(const Untyped, self_, member));                           \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_result name##_pack(const struct name *self_, void *out_, size_t out_size_,     \
                                                 size_t *written_) {                                         \
        return Untyped##_pack(NEAP_WRAPPED_(const Untyped, self_, member), out_, out_size_, written_);       \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_result name##_unpack(struct name *self_, const void *bytes_, size_t size_) {   \
        return Untyped##_unpack(NEAP_WRAPPED_(Untyped, self_, member), bytes_, size_);                       \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_stats name##_stats(const struct name *self_) {                                 \
        return Untyped##_stats(NEAP_WRAPPED_(const Untyped, self_, member));                                 \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_probe name##_probe(const struct name *self_) {                                 \
        return Untyped##_probe(NEAP_WRAPPED_(const Untyped, self_, member));                                 \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ bool name##_validate(const struct name *self_) {                                    \
        return Untyped##_validate(NEAP_WRAPPED_(const Untyped, self_, member));                              \
    }

// For a container that gives out handles of its own.
#define NEAP_TYPED_CALLS_OF_GIVERS_(name, Untyped, member)                                                   \
    NEAP_TYPED_FUNCTION_ name##_handle name##_oldest(const struct name *self_) {                             \
        name##_handle handle_ = {Untyped##_oldest(NEAP_WRAPPED_(const Untyped, self_, member))};             \
        return handle_;                                                                                      \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_keys name##_keys(struct name *self_) {                                         \
        return Untyped##_keys(NEAP_WRAPPED_(Untyped, self_, member));                                        \
    }

#endif
