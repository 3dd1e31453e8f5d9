// Tells one build of a module from another where there is no build id.
#ifndef NEAP_TOOLS_TRACE_FINGERPRINT_H
#define NEAP_TOOLS_TRACE_FINGERPRINT_H

/// The SHA-1 of the whole file in lower-case hexadecimal, as trace_module.fingerprint holds it. NULL if
/// `path` is no regular file or cannot be read. Free it with g_free.
char *fingerprint_of_file(const char *path);

#endif
