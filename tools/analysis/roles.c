#include "analysis/roles.h"

#include "symbols/names.h"

#include <string.h>

typedef struct {
    const char *pattern;
    GRegex *regex; // compiled on first use
} rule;

// Whole names, because a game's own file may well be called vulkan_demo or libvulkan_renderer.so.
static rule driver_module = {
    .pattern =
        "(?:/dri/[^/]+_dri|/"
        "(?:(?:kms_)?swrast|zink|iris|crocus|i9[16]5|r[36]00|radeonsi|nouveau|virtio_gpu)_dri"
        "|/amdvlk(?:32|64)|/lib(?:"
        "GL|OpenGL|GLdispatch|OSMesa|glapi|gallium(?:_dri|-[0-9][^/]*)?|gbm|cuda|[mM]ali|vk_swiftshader"
        "|(?:EGL|GLX|GLESv1_CM|GLESv2)(?:_(?:mesa|nvidia|amd|indirect))?"
        "|vulkan(?:_(?:lvp|radeon|intel|intel_hasvk|nouveau|virtio|dzn|asahi|broadcom|freedreno|panfrost|"
        "powervr_mesa|gfxstream))?"
        "|VkLayer_(?:MESA|INTEL|NV|AMD|khronos)_[^/]+"
        "|nvidia-(?:e?glcore|glsi|glvkspirv|gpucomp|rtcore|tls|allocator|ptxjitcompiler|nvvm|egl-[a-z]+|"
        "vulkan-producer)"
        "|drm(?:_(?:amdgpu|intel|nouveau|radeon|freedreno|etnaviv|tegra))?"
        "|X11(?:-xcb)?|Xext|xcb(?:-(?:dri[23]|glx|present|randr|shm|sync|xfixes))?"
        "|wayland-(?:client|cursor|egl|server)"
        "))\\.so(?:\\.[0-9]+)*$"
        "|(?i:/"
        "(?:opengl32|vulkan-1|d3d(?:9|1[012])(?:core)?|dxgi|nv(?:oglv|wgf2um|ldumd)[0-9x]*|amd(?:vlk|xc|xx)(?"
        ":32|64)"
        "|ati(?:o6axx|dxx64)|ig[0-9a-z]+(?:icd|umd)(?:32|64))\\.dll$)|/(?:Metal|OpenGL)\\.framework/"};

// C and C++, OpenMP, Fortran, Ada, Objective-C, D, Swift, Rust and gcc's sanitizers.
static rule runtime_module = {
    .pattern =
        "^(?:libc|libdl|libpthread|libstdc\\+\\+|libc\\+\\+(?:abi)?|libgcc_s|libg?omp|libgfortran|libgnat|"
        "libobjc|libg?phobos2?|libg?druntime|libswiftCore|lib[alt]san)[-.]|^libstd-[0-9a-f]+\\.so|^ld-(?:"
        "linux|musl)"
        // Windows and macOS.
        "|^(?i:ntdll|kernel(?:32|base)|ucrtbased?|msvc(?:rt|[pr][0-9]\\w*)|vcruntime\\w+|libgcc_s_\\w+-1|"
        "libwinpthread-1)\\.(?i:dll)$"
        "|^libsystem_\\w+\\.dylib$|^dyld$"};

// What games often ship in their own folder.
static rule middleware_module = {
    .pattern =
        "^lib(?:openal|SDL[23](?:_[a-z]+)?|glfw|fmod(?:studio)?L?|bass|steam_api|vorbis(?:file)?|ogg|opus|"
        "freetype|harfbuzz|png[0-9]*|z|curl)(?:-[0-9.]+)?\\.(?:so|dylib)"
        "|^(?i:(?:openal32|SDL[23](?:_[a-z]+)?|glfw3|fmod(?:studio)?L?|bass|steam_api(?:64)?|zlib1)\\.dll)$"};

static rule library_source = {
    .pattern =
        "/include/(?:c\\+\\+|boost|EASTL|absl|fmt|glib-2\\.0)/|/(?:libstdc\\+\\+-v3|libcxx(?:abi)?|libgcc)/"
        "|/library/(?:alloc|core|std)/src/.*\\.rs$|/hashbrown[-/].*\\.rs$|/lib/(?:zig/)?std/.*\\.zig$"
        // Microsoft's headers and start-up code, and MinGW's.
        "|(?i:/VC/Tools/MSVC/|/Windows Kits/|/vctools/(?:crt|vcstartup)/)|/mingw-w64-crt/"};

// What tells a library that is linked statically.
static rule library_function = {
    .pattern =
        "^(?:std|__gnu_cxx|__gnu_debug|__gnu_norm|__cxxabiv1|boost|eastl|absl|fmt|ankerl|robin_hood|tsl)::"
        "|^(?:__cxa_|__emutls_|_Unwind_|GOMP_|gomp_|_gfortran_|__gnat_|__scrt_)"
        "|^(?:__tmain|w?main|w?WinMain)CRTStartup$"};

// C++ programs have namespaces called core too, so this names the modules. "<[T]>::to_vec" is a primitive's.
static rule rust_function = {
    .pattern =
        "^(?:alloc|core)::(?:alloc|array|borrow|boxed|cell|clone|cmp|collections|convert|default|ffi|fmt|"
        "iter|mem|ops|option|ptr|raw_vec|rc|result|slice|str|string|sync|vec)::"
        "|^hashbrown::|^<(?!dyn )|^__(?:rustc::|rust_|rdl_|rg_)"};

// SDL_malloc, xrealloc, luaM_realloc_, MallocT, b2Alloc, Memory::alloc_static, but not allocate_enemy.
static rule allocating_function = {
    .pattern = "operator new|(?i:alloc(?:ate)?|strn?dup|memdup|memalign|asprintf)"
               "(?i:_?(?:t|n|0|0_n|static|aligned|zeroed|array|bytes|impl|internal|default))?_?$"};

// These too hand the block to their caller.
static rule giving_function = {.pattern = "(?:^|_)(?:get(?:line|delim)|wcsdup|asprintf_chk)$"};

// The methods of engines' own containers: Godot's, Unreal's, Dear ImGui's, Bullet's, and stb_ds.
static rule container_function = {
    .pattern = "(?:^|::)(?:T|F|Im|Small|Local|Pool|Hash|Dynamic|btAlignedObject)?"
               "(?:Vector|Array|List|Map|Set|Deque|String|CharString|CowData)::[^:]+$|^stbds_"};

static bool matches(rule *which, const char *text) {
    if (!which->regex)
        which->regex = g_regex_new(which->pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return text && g_regex_match(which->regex, text, 0, NULL);
}

static bool is_users_wrapper(const call *which, const GPtrArray *wrappers) {
    for (unsigned i = 0; wrappers && i < wrappers->len; i++) {
        const char *pattern = g_ptr_array_index(wrappers, i);
        if (g_pattern_match_simple(pattern, call_name(which)) ||
            g_pattern_match_simple(pattern, base_name(which->module)) ||
            (which->source.file && g_pattern_match_simple(pattern, base_name(which->source.file))))
            return true;
    }
    return false;
}

static bool is_runtime_name(const char *function, const char *file) {
    return matches(&library_function, function) ||
           ((!file || g_str_has_suffix(file, ".rs")) && matches(&rust_function, function));
}

static bool is_wrapper_name(const char *function, const char *file) {
    return matches(&allocating_function, function) || matches(&container_function, function) ||
           is_runtime_name(function, file);
}

// Folded functions pass only if each that is listed does. Their list may end with "N others".
static bool all_names_pass(const source_line *source, bool (*test)(const char *function, const char *file)) {
    g_auto(GStrv) names = g_strsplit(source->function ? source->function : "", FOLDED_SEPARATOR, 0);
    for (char **name = names; *name; name++)
        if (!(name > names && g_ascii_isdigit(**name)) && !test(*name, source->file))
            return false;
    return *names != NULL;
}

call_role role_of_call(const call *which, const GPtrArray *wrappers) {
    if (matches(&driver_module, which->module))
        return ROLE_DRIVER;
    if (matches(&runtime_module, base_name(which->module)) || matches(&library_source, which->source.file))
        return ROLE_RUNTIME;
    if (all_names_pass(&which->source, is_wrapper_name))
        return all_names_pass(&which->source, is_runtime_name) ? ROLE_RUNTIME : ROLE_WRAPPER;
    return is_users_wrapper(which, wrappers) ? ROLE_WRAPPER : ROLE_CALLER;
}

// The program "love-11.4" owns liblove-11.4.so, and "game" owns libgame_ai.so and /usr/lib/game/ai.so.
static bool is_named_after(const char *path, const char *executable) {
    const char *name = base_name(executable);
    g_autofree char *stem = g_regex_escape_string(name, (int)strcspn(name, "-."));
    g_autofree char *pattern = g_strdup_printf("/(?:lib)?%s(?:[-_./]|$)", stem);
    return *stem && g_regex_match_simple(pattern, path, G_REGEX_RAW, 0);
}

bool is_foreign_library(const char *path, const char *executable) {
    const char *name = base_name(path);
    return matches(&runtime_module, name) || matches(&driver_module, path) ||
           ((is_system_module(path) || matches(&middleware_module, name)) &&
            !is_named_after(path, executable));
}

// The libraries of other languages than C hold their containers, whose blocks are the caller's.
bool allocates_for_itself(const call *which) {
    const char *module = base_name(which->module);
    return which->is_foreign && (!matches(&runtime_module, module) || g_str_has_prefix(module, "libc.so")) &&
           !all_names_pass(&which->source, is_wrapper_name) &&
           !matches(&giving_function, which->source.function);
}
