// The C library's functions that read or write their caller's memory.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {
namespace {

using Size = std::size_t;

Size length_of(const char* text, Size most = SIZE_MAX) {
  const ObserverScope unobserved(nullptr);
  return ::strnlen(text, most);
}

// With its terminator, if that comes within `most` bytes.
Size size_of(const char* text, Size most = SIZE_MAX) { return std::min(length_of(text, most) + 1, most); }

Size compared_size(const char* left, const char* right, Size most = SIZE_MAX) {
  Size size = 0;
  while (size < most && left[size] == right[size] && left[size] != '\0') ++size;
  return std::min(size + 1, most);
}

Size size_up_to(const void* found, const void* start) {
  return static_cast<Size>(static_cast<const char*>(found) - static_cast<const char*>(start)) + 1;
}

Size transferred(long result) { return static_cast<Size>(std::max(result, 0L)); }

[[gnu::always_inline]] inline void note_copy(void* target, const void* source, Size size) {
  note_read(source, size);
  note_write(target, size);
}

[[gnu::always_inline]] inline void note_reads(const void* left, const void* right, Size size) {
  note_read(left, size);
  note_read(right, size);
}

// A stream has a lock of its own, but nothing keeps it from being closed.
[[gnu::always_inline]] inline void note_use(std::FILE* stream) {
  if (const Hook hook{Hook::own}; hook && Heap::contains(stream)) hook->memory.touch(stream);
  note_hidden_change(stream);
}

}  // namespace

// Under other names, since the compiler knows these and C++ overloads some. `before` and `after` say what a call
// touches.
#define STRESSPRIM_ACCESSING_HOOK_AS(name, real, Result, parameters, arguments, before, after) \
  extern "C" Result checked_##name parameters asm(#name);                                      \
  Result checked_##name parameters {                                                           \
    const bool checks = observer != nullptr && !observer->execution.is_starting();             \
    if (checks) static_cast<void>(before);                                                     \
    Result const result = STRESSPRIM_REAL_SYMBOL(checked_##name, #real) arguments;             \
    if (checks) static_cast<void>(after);                                                      \
    return result;                                                                             \
  }
#define STRESSPRIM_ACCESSING_HOOK(name, ...) STRESSPRIM_ACCESSING_HOOK_AS(name, name, __VA_ARGS__)

#define STRESSPRIM_COPY_HOOK(name)                                                                              \
  STRESSPRIM_ACCESSING_HOOK_AS(name, memmove, void*, (void* to, const void* from, Size size), (to, from, size), \
                               note_copy(to, from, size), 0)
#define STRESSPRIM_FILL_HOOK(name)                                                                     \
  STRESSPRIM_ACCESSING_HOOK_AS(name, memset, void*, (void* to, int byte, Size size), (to, byte, size), \
                               note_write(to, size), 0)
#define STRESSPRIM_COMPARE_HOOK(name)                                                                      \
  STRESSPRIM_ACCESSING_HOOK_AS(name, memcmp, int, (const void* a, const void* b, Size size), (a, b, size), \
                               note_reads(a, b, size), 0)

STRESSPRIM_COPY_HOOK(memcpy)
STRESSPRIM_COPY_HOOK(memmove)
STRESSPRIM_COPY_HOOK(__tsan_memcpy)
STRESSPRIM_COPY_HOOK(__tsan_memmove)
STRESSPRIM_FILL_HOOK(memset)
STRESSPRIM_FILL_HOOK(__tsan_memset)
STRESSPRIM_COMPARE_HOOK(memcmp)
STRESSPRIM_COMPARE_HOOK(bcmp)
STRESSPRIM_ACCESSING_HOOK(__memcpy_chk, void*, (void* to, const void* from, Size size, Size room),
                          (to, from, size, room), note_copy(to, from, size), 0)
STRESSPRIM_ACCESSING_HOOK(__memmove_chk, void*, (void* to, const void* from, Size size, Size room),
                          (to, from, size, room), note_copy(to, from, size), 0)
STRESSPRIM_ACCESSING_HOOK(__memset_chk, void*, (void* to, int byte, Size size, Size room), (to, byte, size, room),
                          note_write(to, size), 0)
STRESSPRIM_ACCESSING_HOOK(memchr, void*, (const void* at, int byte, Size size), (at, byte, size), 0,
                          note_read(at, result != nullptr ? size_up_to(result, at) : size))

STRESSPRIM_ACCESSING_HOOK(strlen, Size, (const char* text), (text), 0, note_read(text, result + 1))
STRESSPRIM_ACCESSING_HOOK(strnlen, Size, (const char* text, Size most), (text, most), 0,
                          note_read(text, std::min(result + 1, most)))
STRESSPRIM_ACCESSING_HOOK(strchr, char*, (const char* text, int byte), (text, byte), 0,
                          note_read(text, result != nullptr ? size_up_to(result, text) : size_of(text)))
STRESSPRIM_ACCESSING_HOOK(strcmp, int, (const char* a, const char* b), (a, b), note_reads(a, b, compared_size(a, b)), 0)
STRESSPRIM_ACCESSING_HOOK(strncmp, int, (const char* a, const char* b, Size most), (a, b, most),
                          note_reads(a, b, compared_size(a, b, most)), 0)
STRESSPRIM_ACCESSING_HOOK(strcpy, char*, (char* to, const char* from), (to, from), note_copy(to, from, size_of(from)),
                          0)
STRESSPRIM_ACCESSING_HOOK(stpcpy, char*, (char* to, const char* from), (to, from), note_copy(to, from, size_of(from)),
                          0)
STRESSPRIM_ACCESSING_HOOK(strncpy, char*, (char* to, const char* from, Size size), (to, from, size),
                          (note_read(from, size_of(from, size)), note_write(to, size)), 0)
STRESSPRIM_ACCESSING_HOOK(strcat, char*, (char* to, const char* from), (to, from),
                          note_copy(to + length_of(to), from, size_of(from)), 0)
STRESSPRIM_ACCESSING_HOOK(strdup, char*, (const char* text), (text), note_read(text, size_of(text)), 0)

STRESSPRIM_ACCESSING_HOOK(write, long, (int file, const void* from, Size size), (file, from, size), 0,
                          note_read(from, transferred(result)))
STRESSPRIM_ACCESSING_HOOK(pwrite, long, (int file, const void* from, Size size, long at), (file, from, size, at), 0,
                          note_read(from, transferred(result)))
STRESSPRIM_ACCESSING_HOOK(pread, long, (int file, void* to, Size size, long at), (file, to, size, at), 0,
                          note_write(to, transferred(result)))

STRESSPRIM_ACCESSING_HOOK(puts, int, (const char* text), (text), note_read(text, size_of(text)), 0)
STRESSPRIM_ACCESSING_HOOK(fputs, int, (const char* text, std::FILE* to), (text, to),
                          (note_use(to), note_read(text, size_of(text))), 0)
STRESSPRIM_ACCESSING_HOOK(fgets, char*, (char* to, int room, std::FILE* from), (to, room, from), note_use(from),
                          note_write(to, result != nullptr ? size_of(to) : 0))
STRESSPRIM_ACCESSING_HOOK(fwrite, Size, (const void* from, Size size, Size count, std::FILE* to),
                          (from, size, count, to), (note_use(to), note_read(from, size* count)), 0)
STRESSPRIM_ACCESSING_HOOK(fread, Size, (void* to, Size size, Size count, std::FILE* from), (to, size, count, from),
                          note_use(from), note_write(to, size* result))
STRESSPRIM_ACCESSING_HOOK(fflush, int, (std::FILE * stream), (stream), note_use(stream), 0)

STRESSPRIM_ACCESSING_HOOK(vfprintf, int, (std::FILE * to, const char* format, std::va_list list), (to, format, list),
                          note_use(to), 0)
STRESSPRIM_ACCESSING_HOOK(vsprintf, int, (char* to, const char* format, std::va_list list), (to, format, list), 0,
                          note_write(to, transferred(result + 1)))
STRESSPRIM_ACCESSING_HOOK(vsnprintf, int, (char* to, Size room, const char* format, std::va_list list),
                          (to, room, format, list), 0, note_write(to, std::min(transferred(result + 1), room)))

#define STRESSPRIM_RANDOM_HOOK(name, Result) \
  STRESSPRIM_ACCESSING_HOOK(name, Result, (), (), note_hidden_change(nullptr, Limit::random_numbers), 0)
STRESSPRIM_RANDOM_HOOK(rand, int)
STRESSPRIM_RANDOM_HOOK(random, long)
STRESSPRIM_RANDOM_HOOK(lrand48, long)
STRESSPRIM_RANDOM_HOOK(drand48, double)

#define STRESSPRIM_PRINTING_HOOK(name, parameters, arguments, before, after)         \
  extern "C" int checked_##name parameters asm(#name);                               \
  int checked_##name parameters {                                                    \
    static_cast<void>(before);                                                       \
    std::va_list list;                                                               \
    va_start(list, format);                                                          \
    const int result = STRESSPRIM_REAL_SYMBOL(checked_v##name, "v" #name) arguments; \
    va_end(list);                                                                    \
    static_cast<void>(after);                                                        \
    return result;                                                                   \
  }
STRESSPRIM_PRINTING_HOOK(fprintf, (std::FILE * to, const char* format, ...), (to, format, list), note_use(to), 0)
STRESSPRIM_PRINTING_HOOK(sprintf, (char* to, const char* format, ...), (to, format, list), 0,
                         note_write(to, transferred(result + 1)))
STRESSPRIM_PRINTING_HOOK(snprintf, (char* to, Size room, const char* format, ...), (to, room, format, list), 0,
                         note_write(to, std::min(transferred(result + 1), room)))

}  // namespace stressprim::explore
