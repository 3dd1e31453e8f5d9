// The functions that mark frames, those that give out their addresses, and telemetry's hook.
#include "routes.h"
#include "send.h"
#include "text.h"
#include "unwind.h"

// Where the thread's last outermost present went on to the real function; 0 once that has returned.
static THREAD_LOCAL uintptr_t outer_present;

static bool present(hooked_call *call, mark_source source) {
    if (outer_present && is_inside(call, outer_present))
        return false;
    forward(call, &outer_present);
    outer_present = 0;
    send_mark(source, NULL);
    return true;
}

static bool mark_present(hooked_call *call) {
    return present(call, MARK_PRESENT);
}

static bool mark_vulkan_present(hooked_call *call) {
    return present(call, MARK_VULKAN);
}

// Its arguments are unknown, and may be on the stack, so it can only be marked as it is entered.
static bool mark_function(hooked_call *call) {
    (void)call;
    send_mark(MARK_FUNCTION, NULL);
    return false;
}

// What it finds may be a function that no module exports, such as one for each Vulkan device.
static bool look_up(hooked_call *call, const char *name) {
    const hook *watched = name ? hook_named(name) : NULL;
    if (!watched)
        return false;
    forward(call, &(uintptr_t){0});
    call->result = wrap(call->result, watched);
    return true;
}

static bool look_up_first(hooked_call *call) {
    return look_up(call, (const char *)call->arguments[0]);
}

static bool look_up_second(hooked_call *call) {
    return look_up(call, (const char *)call->arguments[1]);
}

static const hook frame_hooks[] = {
    {.name = "SDL_GL_SwapWindow", .handle = mark_present},
    {.name = "SDL_RenderPresent", .handle = mark_present},
    {.name = "SDL_UpdateWindowSurface", .handle = mark_present},
    {.name = "SDL_UpdateWindowSurfaceRects", .handle = mark_present},
    {.name = "glXSwapBuffers", .handle = mark_present},
    {.name = "eglSwapBuffers", .handle = mark_present},
    {.name = "eglSwapBuffersWithDamageEXT", .handle = mark_present},
    {.name = "eglSwapBuffersWithDamageKHR", .handle = mark_present},
    {.name = "glfwSwapBuffers", .handle = mark_present},
    {.name = "vkQueuePresentKHR", .handle = mark_vulkan_present},
    {.name = "SDL_GL_GetProcAddress", .handle = look_up_first},
    {.name = "SDL_EGL_GetProcAddress", .handle = look_up_first},
    {.name = "glXGetProcAddress", .handle = look_up_first},
    {.name = "glXGetProcAddressARB", .handle = look_up_first},
    {.name = "eglGetProcAddress", .handle = look_up_first},
    {.name = "glfwGetProcAddress", .handle = look_up_first},
    {.name = "glfwGetInstanceProcAddress", .handle = look_up_second},
    {.name = "vkGetInstanceProcAddr", .handle = look_up_second},
    {.name = "vkGetDeviceProcAddr", .handle = look_up_second},
    {0},
};

void add_frame_hooks(const char *frame_function) {
    static hook users[2];
    if (*frame_function)
        users[0] = (hook){.name = frame_function, .handle = mark_function};
    add_hooks("", users);
    add_hooks("", frame_hooks);
}

// ---- Telemetry -------------------------------------------------------------------------------------------

static void send_sample(const void *telemetry, unsigned index, const char *name,
                        const neap_recorder_sample *sample) {
    if (!process)
        return;
    sample_message sent = {.telemetry = (uintptr_t)telemetry, .index = index, .sample = *sample};
    append_text(sent.name, sizeof sent.name, name);
    send_message(MESSAGE_SAMPLE, &sent, sizeof sent);
}

static void send_first_version_sample(const void *telemetry, unsigned index, const char *name,
                                      const neap_recorder_sample *old) {
    neap_recorder_sample sample = {
        old->unit, old->used, old->capacity, old->peak, old->wanted, old->failures, old->evictions, 0, 0};
    send_sample(telemetry, index, name, &sample);
}

static void end_telemetry_frame(const void *telemetry) {
    if (process)
        send_mark(MARK_TELEMETRY, telemetry);
}

__attribute__((visibility("default")))
const neap_recorder_hook recorder_hook __asm__(NEAP_RECORDER_SYMBOL) = {send_sample, end_telemetry_frame};

__attribute__((visibility("default")))
const neap_recorder_hook first_recorder_hook __asm__(NEAP_FIRST_RECORDER_SYMBOL) = {send_first_version_sample,
                                                                                    end_telemetry_frame};
