// Read first by every source of a twin. It hides the instrumentation from the code, since libraries that notice
// ThreadSanitizer take stronger orders or other paths than those that run in production.
#pragma once
#pragma GCC system_header

#undef __SANITIZE_THREAD__

// A built-in macro cannot be called once it has been redefined, so the other features are asked of __has_extension.
// In C++ that also knows some of C's, which are hidden too.
#if defined(__has_feature) && defined(__has_extension)
#define STRESSPRIM_HIDE_thread_sanitizer , stressprim_hidden
#ifdef __cplusplus
#define STRESSPRIM_HIDE_c_alignas , stressprim_hidden
#define STRESSPRIM_HIDE_c_alignof , stressprim_hidden
#define STRESSPRIM_HIDE_c_atomic , stressprim_hidden
#define STRESSPRIM_HIDE_c_generic_selections , stressprim_hidden
#define STRESSPRIM_HIDE_c_static_assert , stressprim_hidden
#define STRESSPRIM_HIDE_c_thread_local , stressprim_hidden
#endif
#define STRESSPRIM_ASK_SECOND(first, second, ...) __has_extension(second)
#define STRESSPRIM_ASK(...) STRESSPRIM_ASK_SECOND(__VA_ARGS__)
#undef __has_feature
#define __has_feature(name) STRESSPRIM_ASK(STRESSPRIM_HIDE_##name, name, )
#endif
