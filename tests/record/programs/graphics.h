// A mock of every library that presents. Each present call allocates PRESENT_BYTES once, and those that a
// real library builds on another call that one.
#ifndef NEAP_TESTS_RECORD_GRAPHICS_H
#define NEAP_TESTS_RECORD_GRAPHICS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { PRESENT_BYTES = 7777, EARLY_BYTES = 5555, LONG_NAME = 30000 };

// clang-format off
#define PRESENT_CALLS(X)                                                                                     \
    X(SDL_GL_SwapWindow) X(SDL_RenderPresent) X(SDL_UpdateWindowSurface) X(SDL_UpdateWindowSurfaceRects)     \
    X(glXSwapBuffers) X(eglSwapBuffers) X(eglSwapBuffersWithDamageEXT) X(eglSwapBuffersWithDamageKHR)        \
    X(glfwSwapBuffers) X(vkQueuePresentKHR)

#define LOOKUPS(X)                                                                                           \
    X(SDL_GL_GetProcAddress) X(SDL_EGL_GetProcAddress) X(glXGetProcAddress) X(glXGetProcAddressARB)          \
    X(eglGetProcAddress) X(glfwGetProcAddress)

#define HANDLE_LOOKUPS(X) X(glfwGetInstanceProcAddress) X(vkGetInstanceProcAddr) X(vkGetDeviceProcAddr)
// clang-format on

/// Returns the number whose decimal digits are its arguments.
typedef intptr_t present_call(intptr_t a, intptr_t b, intptr_t c, intptr_t d);

// Lookups give functions that the library does not export. Device 1's present negates its result.
#define DECLARE_PRESENT(name) present_call name;
#define DECLARE_LOOKUP(name) void *name(const char *function);
#define DECLARE_HANDLE_LOOKUP(name) void *name(intptr_t device, const char *function);
PRESENT_CALLS(DECLARE_PRESENT)
LOOKUPS(DECLARE_LOOKUP)
HANDLE_LOOKUPS(DECLARE_HANDLE_LOOKUP)

/// Ends a frame without a heap call.
void end_frame(void);

/// Returns the sum of its arguments, which fill the registers and spill to the stack.
double game_tick(int a, int b, int c, int d, int e, int f, int g, double x, double y);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
