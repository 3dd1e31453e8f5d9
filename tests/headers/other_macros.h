// What debug heaps, Qt, windows.h, X11 and games' own base layers define, ahead of any other header.
#include <stddef.h>

void *debug_alloc(size_t size, int line);
void debug_free(void *block, int line);

#ifdef __cplusplus
#include <new>
void *operator new(size_t size, int line);
#define new new (__LINE__)
#define delete debug_free(nullptr, __LINE__), delete
#endif
#include <stdlib.h>
#define malloc(size) debug_alloc(size, __LINE__)
#define calloc(count, size) debug_alloc((count) * (size), __LINE__)
#define realloc(block, size) debug_alloc(size, __LINE__)
#ifdef RENAMED_FREE
#define free renamed_free
#else
#define free(block) debug_free(block, __LINE__)
#endif

#define slots
#define signals public
#define emit
#define foreach(variable, container) for (variable : container)
#define forever for (;;)

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
#define None 0L
#define Status int
#define Success 0

#define internal static
#define global static
#define local static
#define function static
#define cast(T) (T)
#define null 0
#define noinline __attribute__((noinline))
#define alloc(T) debug_alloc(sizeof(T), __LINE__)
#define check(claim) ((void)(claim))
#define verify(claim) ((void)(claim))
#define count(array) (sizeof(array) / sizeof *(array))
#define offset_of(T, member) offsetof(T, member)
#define swap(T, a, b) debug_swap(&(a), &(b), sizeof(T))
#define WIDTH 800
#define HEIGHT 600
