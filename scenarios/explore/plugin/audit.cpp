#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include <dlfcn.h>
#include <fmt/format.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/plugin/assembly.hpp>
#include <stressprim/scenarios/explore/plugin/audit.hpp>

namespace stressprim::explore {
namespace {

using namespace std::string_view_literals;
using namespace symbols;

// Either their synchronisation goes through the hooks, or they have none that a caller relies on.
constexpr std::array understood_libraries{"libc.so"sv,     "libm.so"sv,     "libstdc++.so"sv,
                                          "libgcc_s.so"sv, "libpthread."sv, "ld-linux"sv,
                                          "libfmt.so"sv,   "libabsl_"sv,    "linux-vdso"sv};

// Its library is seldom instrumented, and needs not be: it only words and counts the failures of assertions.
constexpr std::string_view googletest_function = "_ZN7testing8UnitTest11GetInstanceEv";

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// Destructors and conditions are harmless without a hook. absl::call_once waits in a spin lock.
bool synchronises_in_abseil(std::string_view library, std::string_view function) {
  constexpr std::array harmless{"::~"sv, "::Dtor("sv, "::Condition::"sv};
  const auto is_named = [&](std::string_view part) { return mentions(function, part); };
  return is_named("SpinLock") ||
         (library.starts_with("libabsl_synchronization") && std::ranges::none_of(harmless, is_named));
}

std::string remedy_for(std::string_view function) {
  constexpr std::array hooked{"::Mutex::Lock()"sv, "::Mutex::Unlock()"sv, "::Mutex::lock()"sv, "::Mutex::unlock()"sv};
  const bool always_hooked =
      std::ranges::any_of(hooked, [&](std::string_view name) { return function.ends_with(name); });
  return always_hooked ? "stressprim was built without this release of Abseil, so build it again with that one"
                       : "use standard C++ there when STRESSPRIM_EXPLORE is defined";
}

struct Import {
  std::string function;
  std::string library;
};

std::vector<Import> unseen_imports(const std::filesystem::path& file, const DebugInfo& debug_info) {
  std::vector<Import> unseen;
  void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD);
  Dl_info explorer{};
  ::dladdr(&understood_libraries, &explorer);
  for (const std::string& symbol : debug_info.imports()) {
    void* address = ::dlsym(RTLD_DEFAULT, symbol.c_str());
    if (address == nullptr) address = ::dlsym(library, symbol.c_str());
    Dl_info owner{};
    if (address == nullptr || ::dladdr(address, &owner) == 0 || owner.dli_fbase == explorer.dli_fbase) continue;
    Import import{demangled(symbol), std::filesystem::path(owner.dli_fname).filename()};
    if (!starts_with_any(import.library, understood_libraries) ||
        synchronises_in_abseil(import.library, import.function))
      unseen.push_back(std::move(import));
  }
  return unseen;
}

void refuse_unseen_imports(const Twin& twin) {
  for (const auto& [function, library] : unseen_imports(twin.file(), twin.debug_info())) {
    if (starts_with_any(library, understood_libraries)) {
      throw engine::Unsupported(
          fmt::format("its plugin uses {}, which the explorer does not model; {}", function, remedy_for(function)));
    }
    throw engine::Unsupported(fmt::format(
        "its plugin uses {} from {}, which is not instrumented; if that is your code, add its sources to the plugin",
        function, library));
  }
}

// By the outermost namespace in its mangled name: `testing`, or the standard library's, which it instantiates.
bool may_be_googletest(std::string_view symbol) {
  constexpr std::array namespaces{"7testing"sv, "St"sv, "Sa"sv, "Si"sv, "So"sv, "9__gnu_cxx"sv};
  return symbol == "DeleteThreadLocalValue" ||
         (symbol.starts_with("_Z") && starts_with_any(symbol.substr(symbol.find_first_not_of("_ZNK")), namespaces));
}

// Start-up code, thunks and the small static parts of libc and libgcc.
bool is_from_toolchain(std::string_view symbol) {
  if (symbol.starts_with("_Z")) return symbol.starts_with("_ZT");
  return symbol.starts_with('_') || symbol.starts_with("tsan.") || symbol == "atexit" || symbol == "pthread_atfork";
}

// The first that there is; otherwise empty.
std::string uninstrumented_function(const std::vector<Function>& functions) {
  const bool has_googletest = std::ranges::count(functions, googletest_function, &Function::symbol) != 0;
  for (const auto& [symbol, offset, size, instrumented] : functions) {
    if (!instrumented && !is_from_toolchain(symbol) && !(has_googletest && may_be_googletest(symbol)))
      return demangled(symbol);
  }
  return {};
}

void refuse_uninstrumented(const std::vector<Function>& functions) {
  if (std::ranges::none_of(functions, &Function::instrumented)) {
    throw engine::Unsupported("its twin has no debug information; do not strip it");
  }
  if (const std::string function = uninstrumented_function(functions); !function.empty()) {
    throw engine::Unsupported(fmt::format(
        "its plugin links {}, which is not instrumented; add the sources of that library to the plugin", function));
  }
}

std::vector<Instruction> unseen_instructions(const DebugInfo& debug_info, const std::vector<Function>& functions) {
  // Clang keeps a 16-byte load beside its hook, with the result unused.
  const bool has_wide_loads = std::ranges::count(debug_info.imports(), "__tsan_atomic128_load") != 0;
  std::vector<Instruction> unseen;
  for (const Function& function : functions) {
    if (!function.instrumented) continue;
    const auto* code = reinterpret_cast<const std::uint8_t*>(Runtime::instance().image().base() + function.offset);
    for (Instruction& one : synchronising_instructions({code, function.size})) {
      if (!has_wide_loads || one.mnemonic != "lock cmpxchg16b") unseen.push_back(std::move(one));
    }
  }
  return unseen;
}

void refuse_assembly(Twin& twin, const std::vector<Function>& functions) {
  for (const auto& [pc, mnemonic] : unseen_instructions(twin.debug_info(), functions)) {
    const results::Frame source = own_frame(twin.symbols().stack(std::array{pc + 1}));
    Runtime::instance().refuse_instruction(
        pc,
        fmt::format("it synchronises through assembly or an intrinsic ({} at {}:{}), which the explorer cannot see; "
                    "use std::atomic there when STRESSPRIM_EXPLORE is defined",
                    mnemonic, source.file, source.line));
  }
}

}  // namespace

void require_same_build(const std::filesystem::path& plugin, const std::filesystem::path& twin) {
  const std::string expected = symbols::DebugInfo(plugin).section(".gnu.warning.stressprim_twin");
  if (!expected.empty() && expected == symbols::DebugInfo(twin).section(".note.gnu.build-id")) return;
  throw engine::BadInput(fmt::format(
      "{} is not the twin that was built with {}; build the plugin again with stressprim_add_plugin, and keep the two "
      "files together",
      twin.string(), plugin.filename().string()));
}

std::vector<std::string> unseen_code(const std::filesystem::path& module) {
  const DebugInfo debug_info(module);
  const std::vector<Function> functions = debug_info.functions();
  std::set<std::string> unseen;
  for (const Import& import : unseen_imports(module, debug_info)) unseen.insert(import.library);
  if (const std::string function = uninstrumented_function(functions); !function.empty())
    unseen.insert("the library that has " + short_name(function));
  for (const auto& [pc, mnemonic] : unseen_instructions(debug_info, functions)) {
    if (!mnemonic.ends_with("fence")) unseen.insert("assembly (" + mnemonic + ")");
  }
  return {unseen.begin(), unseen.end()};
}

std::string unseen_class(const Twin& twin) {
  for (const std::string& symbol : twin.debug_info().imports()) {
    for (const char* name :
         {"unsynchronized_pool_resource", "synchronized_pool_resource", "monotonic_buffer_resource"}) {
      if (mentions(symbol, name)) return fmt::format("std::pmr::{}", name);
    }
  }
  return {};
}

void audit(Twin& twin) {
  refuse_unseen_imports(twin);
  const std::vector<Function> functions = twin.debug_info().functions();
  refuse_uninstrumented(functions);
  refuse_assembly(twin, functions);
}

}  // namespace stressprim::explore
