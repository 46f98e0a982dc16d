#include <algorithm>
#include <array>
#include <string_view>

#include <dlfcn.h>
#include <fmt/core.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/twin.hpp>

namespace stressprim::explore {
namespace {

using namespace std::string_view_literals;

// Either their synchronisation goes through the hooks, or they have none that a caller relies on.
constexpr std::array understood_libraries{"libc.so"sv,     "libm.so"sv,     "libstdc++.so"sv,
                                          "libgcc_s.so"sv, "libpthread."sv, "ld-linux"sv,
                                          "libfmt.so"sv,   "libabsl_"sv,    "linux-vdso"sv};

// They wait, signal or hold memory behind the explorer's back.
constexpr std::array unmodelled_functions{
    "sem_"sv,   "pthread_barrier_"sv, "pthread_spin_"sv, "pthread_kill"sv, "mtx_"sv,      "cnd_"sv,
    "tss_"sv,   "call_once"sv,        "thrd_"sv,         "mmap"sv,         "poll"sv,      "ppoll"sv,
    "epoll_"sv, "select"sv,           "eventfd"sv,       "pipe"sv,         "sigaction"sv, "tgkill"sv,
    "fork"sv,   "swapcontext"sv};

constexpr std::string_view wide_exchange = "\xf0\x48\x0f\xc7";
#ifdef __x86_64__
// mfence, then lock cmpxchg, xadd and cmpxchg16b. Instrumented code has calls in their place.
constexpr std::array synchronising_instructions{"\x0f\xae\xf0"sv,     "\xf0\x0f\xb1"sv,        "\xf0\x48\x0f\xb1"sv,
                                                "\xf0\x0f\xc1"sv,     "\xf0\x48\x0f\xc1"sv,    wide_exchange,
                                                "\xf0\x83\x04\x24"sv, "\xf0\x48\x83\x0c\x24"sv};
#else
constexpr std::array<std::string_view, 0> synchronising_instructions{};
#endif

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

// Destructors and conditions are harmless without a hook. absl::call_once waits in a spin lock.
bool synchronises_in_abseil(std::string_view library, std::string_view function) {
  const auto mentions = [&](std::string_view part) { return function.find(part) != std::string_view::npos; };
  return mentions("SpinLock") ||
         (library.starts_with("libabsl_synchronization") && !mentions("::~") && !mentions("::Condition::"));
}

bool is_plumbing(const SourceLine& source) {
  constexpr std::array marks{"/include/c++/"sv, "/lib/gcc/"sv, "/clang/"sv, "/absl/"sv, "/scenarios/check/detail/"sv,
                             "/bits/"sv};
  return source.line == 0 ||
         std::ranges::any_of(marks, [&](std::string_view mark) { return source.file.find(mark) != std::string::npos; });
}

}  // namespace

Twin::Twin(const std::filesystem::path& file, const std::function<void()>& open) : debug_info_(file) {
  Runtime& runtime = Runtime::instance();
  runtime.load(file, open);
  refuse_unseen_imports(::dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD));
  refuse_unseen_code();
  // libstdc++ before 13 gives up the lock of an atomic<shared_ptr> with relaxed order after a load.
  runtime.memory.excuse_races([this](std::uintptr_t pc) {
    return std::ranges::any_of(lines_at(pc),
                               [](const SourceLine& source) { return source.file.ends_with("/shared_ptr_atomic.h"); });
  });
}

void Twin::refuse_unseen_imports(void* library) const {
  Dl_info explorer{};
  ::dladdr(&understood_libraries, &explorer);
  for (const std::string& symbol : debug_info_.imports()) {
    void* address = ::dlsym(RTLD_DEFAULT, symbol.c_str());
    if (address == nullptr) address = ::dlsym(library, symbol.c_str());
    Dl_info owner{};
    if (address == nullptr || ::dladdr(address, &owner) == 0 || owner.dli_fbase == explorer.dli_fbase) continue;
    const std::string name = std::filesystem::path(owner.dli_fname).filename();
    if (!starts_with_any(name, understood_libraries)) {
      throw engine::Unsupported(fmt::format(
          "its plugin uses {} from {}, which is not instrumented; if that is your code, add its sources to the plugin",
          demangled(symbol), name));
    }
    if (starts_with_any(symbol, unmodelled_functions) || synchronises_in_abseil(name, demangled(symbol))) {
      throw engine::Unsupported(
          fmt::format("its plugin uses {}, which the explorer does not model", demangled(symbol)));
    }
  }
}

void Twin::refuse_unseen_code() {
  if (const auto functions = debug_info_.uninstrumented_functions(); !functions.empty()) {
    throw engine::Unsupported(
        fmt::format("its plugin links {}, which is not instrumented; add the sources of that library to the plugin",
                    demangled(functions.front())));
  }
  const std::string_view code = Runtime::instance().image().code();
  // Clang keeps a 16-byte load beside its hook, with the result unused.
  const bool has_wide_loads = std::ranges::count(debug_info_.imports(), "__tsan_atomic128_load") != 0;
  for (const std::string_view instruction : synchronising_instructions) {
    if (has_wide_loads && instruction == wide_exchange) continue;
    const std::size_t offset = code.find(instruction);
    if (offset == std::string_view::npos) continue;
    const SourceLine source = line_of({.pc = reinterpret_cast<std::uintptr_t>(&code[offset]) + 1}, {});
    throw engine::Unsupported(
        fmt::format("its plugin synchronises through assembly or an intrinsic ({}:{}), which the explorer cannot see; "
                    "use std::atomic there when STRESSPRIM_EXPLORE is defined",
                    source.file, source.line));
  }
}

const std::vector<SourceLine>& Twin::lines_at(std::uintptr_t return_pc) {
  static const std::vector<SourceLine> none;
  const Image& image = Runtime::instance().image();
  return image.has_code_at(return_pc) ? debug_info_.lines_at(return_pc - 1 - image.base()) : none;
}

SourceLine Twin::line_of(const Step& step, const Trace& trace) {
  SourceLine innermost;
  for (Frame frame{step.frame, step.pc};; frame = trace.frames[frame.caller]) {
    for (const SourceLine& source : lines_at(frame.return_pc)) {
      if (!is_plumbing(source)) return source;
      if (innermost.line == 0) innermost = source;
    }
    if (frame.caller == 0) return innermost;
  }
}

}  // namespace stressprim::explore
