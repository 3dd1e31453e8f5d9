// The pieces of the Itanium ABI's names for operator new and delete.
#ifndef NEAP_SRC_MALLOC_MANGLING_H
#define NEAP_SRC_MALLOC_MANGLING_H

#if __SIZEOF_SIZE_T__ == 8
#define SIZE_T "m"
#else
#define SIZE_T "j"
#endif
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

#endif
