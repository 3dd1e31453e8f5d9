// Which keys a map can compare as bytes, and the reason that the compiler gives for the others.
#ifndef NEAP_DETAIL_MAP_KEYS_H
#define NEAP_DETAIL_MAP_KEYS_H

#include <neap/hash.h>

#ifdef __cplusplus
extern "C++" {
template <class Key>
struct neap_key_ {
    static constexpr bool is_text = false;
};
template <>
struct neap_key_<char *> {
    static constexpr bool is_text = true;
};
template <>
struct neap_key_<const char *> : neap_key_<char *> {};
}
#define NEAP_IS_TEXT_(K) neap_key_<K>::is_text
#define NEAP_IS_STRUCT_(K) (__is_class(K) || __is_union(K))
#define NEAP_IS_ITS_BYTES_(K) __has_unique_object_representations(K)
#else
#define NEAP_IS_TEXT_(K) _Generic((K *)0, char ** : 1, const char ** : 1, default : 0)
#if defined(__GNUC__) || defined(__clang__) // the classes of structs and unions are 12 and 13
#define NEAP_IS_STRUCT_(K) (__builtin_classify_type(*(K *)0) / 2 == 6)
#else
#define NEAP_IS_STRUCT_(K) (sizeof(!*(K *)0) == 0) // which does not compile for one
#endif
#define NEAP_IS_ITS_BYTES_(K) _Generic((K *)0, float * : 0, double * : 0, long double * : 0, default : 1)
#endif

#define NEAP_ASSERT_BYTES_KEY_(K)                                                                            \
    NEAP_STATIC_ASSERT_(!NEAP_IS_TEXT_(K),                                                                   \
                        "this key would be compared by address: use NEAP_TYPED_MAP_BY_TEXT");                \
    NEAP_STATIC_ASSERT_(NEAP_IS_ITS_BYTES_(K),                                                               \
                        "equal keys of this type may differ in their bytes: use NEAP_TYPED_MAP_WITH_HASH")

#define NEAP_ASSERT_SCALAR_KEY_(K)                                                                           \
    NEAP_STATIC_ASSERT_(                                                                                     \
        !NEAP_IS_STRUCT_(K),                                                                                 \
        "a struct may have padding: use NEAP_TYPED_MAP_BY_BYTES or NEAP_TYPED_MAP_WITH_HASH")

// A key that fits a word is its own hash, since the index spreads every hash.
#define NEAP_HASH_KEY_BYTES_(key) neap_hash_key_bytes_(&(key), sizeof(key))
#define NEAP_SAME_KEY_BYTES_(a, b) (memcmp(&(a), &(b), sizeof(a)) == 0)

NEAP_BEGIN_C_

static inline uint64_t neap_hash_key_bytes_(const void *key, size_t size) {
    return size <= 8 ? neap_hash_word_((const unsigned char *)key, size) : neap_hash_bytes(key, size);
}

NEAP_END_C_
#endif
