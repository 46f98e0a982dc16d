#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include <dlfcn.h>

#include <stressprim/scenarios/engine/format.hpp>
#include <stressprim/scenarios/engine/modules.hpp>

namespace stressprim::engine {
namespace {

namespace fs = std::filesystem;

bool is_instrumented_build(const fs::path& file) {
  return file.stem().extension() == ".explore" || file.stem().extension() == ".contention";
}

std::vector<std::string> modules_in(const fs::path& directory) {
  std::vector<std::string> files;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(directory, absent)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".so" && !is_instrumented_build(file)) files.push_back(file.native());
  }
  std::sort(files.begin(), files.end());
  return files;
}

template <class Function>
Function* plugin_function(void* library, const char* name) {
  void* symbol = ::dlsym(library, name);
  if (symbol == nullptr) throw BadInput("it is a library but not a stressprim plugin: it has no STRESSPRIM_PLUGIN");
  return reinterpret_cast<Function*>(symbol);
}

// Loading such a library would end this process, or fail with a message that names no remedy.
void refuse_other_sanitizer(const fs::path& file) {
  constexpr std::array<std::pair<const char*, const char*>, 3> runtimes{
      {{"__asan_init", "address"}, {"__msan_init", "memory"}, {"__tsan_init", "thread"}}};
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  for (const auto& [symbol, sanitizer] : runtimes) {
    if (::dlsym(RTLD_DEFAULT, symbol) != nullptr) continue;
    if (contents.view().find('\0' + std::string(symbol) + '\0') == std::string::npos) continue;
    if (is_instrumented_build(file)) {
      throw BadInput("this is the instrumented twin of a plugin; name the plugin itself");
    }
    throw BadInput(fmt::format(
        "it was built with -fsanitize={0} and this stressprim was not; build the plugin without that, or use a "
        "stressprim built with the same compiler and -DSTRESSPRIM_SANITIZE={0}",
        sanitizer));
  }
}

// Null unless the library links GoogleTest.
std::function<bool()> googletest_verdict(void* library) {
  auto* const instance = reinterpret_cast<void* (*)()>(::dlsym(library, "_ZN7testing8UnitTest11GetInstanceEv"));
  auto* const failed = reinterpret_cast<bool (*)(void*)>(::dlsym(library, "_ZNK7testing8UnitTest6FailedEv"));
  if (instance == nullptr || failed == nullptr) return nullptr;
  return [failed, tests = instance()] { return failed(tests); };
}

void* open_library(const fs::path& file) {
  // GoogleTest reads this as it is loaded. A failed EXPECT then throws, which fails the call that it is in. A program
  // that is explored later must not inherit it.
  constexpr const char* throws = "GTEST_THROW_ON_FAILURE";
  const bool was_set = std::getenv(throws) != nullptr;
  ::setenv(throws, "1", 1);
  void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!was_set) ::unsetenv(throws);
  if (library == nullptr) throw BadInput(fmt::format("it is not a plugin that can be loaded: {}", ::dlerror()));
  return library;
}

void register_module(Catalog& catalog, const fs::path& file, bool built_in, const std::string& peer_version) {
  if (!built_in && is_regular_file(file)) refuse_other_sanitizer(file);
  void* library = open_library(file);
  if (const int version = plugin_function<int()>(library, "stressprim_plugin_interface")();
      version != interface_version) {
    throw BadInput(
        fmt::format("it was built for plugin interface version {}, and this program has version {}; "
                    "rebuild it against this release",
                    version, interface_version));
  }
  catalog.begin_module({file, plugin_function<unsigned()>(library, "stressprim_plugin_build")(), built_in, peer_version,
                        googletest_verdict(library)});
  const std::size_t before = catalog.entries();
  plugin_function<void(Registry&)>(library, "stressprim_plugin_register")(catalog);
  if (catalog.entries() == before && !built_in) throw BadInput("its STRESSPRIM_PLUGIN registers nothing");
}

}  // namespace

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

fs::path module_directory() {
  const fs::path home = this_program().parent_path();
  // Helper programs live among the modules.
  if (home.native().ends_with("/" STRESSPRIM_MODULE_DIR)) return home;
  return home.parent_path() / STRESSPRIM_MODULE_DIR;
}

fs::path primitives_module() { return module_directory() / "primitives.so"; }

fs::path twin_of(fs::path plugin) { return plugin.replace_extension(".explore.so"); }

void load_module(Catalog& catalog, const fs::path& file, bool built_in, const std::string& version) {
  try {
    std::error_code error;
    const fs::path path = fs::canonical(file, error);
    if (error) throw BadInput(error.message());
    for (const Module& loaded : catalog.modules()) {
      if (loaded.path == path) return;
    }
    register_module(catalog, path, built_in, version);
  } catch (const std::exception& error) {
    throw BadInput(fmt::format("plugin {}: {}", file.native(), error.what()));
  }
}

void load_built_in_modules(Catalog& catalog) {
  const fs::path primitives = primitives_module();
  if (!fs::exists(primitives)) {
    throw HarnessError(fmt::format("the built-in primitives are missing from {}; keep that folder with the program",
                                   module_directory().native()));
  }
  try {
    load_module(catalog, primitives, true);
    // By name, since the folder may still hold the modules of a release that this one was installed over.
    for (const auto& primitive : catalog.primitives()) {
      std::string stem = primitive.name;
      std::ranges::replace(stem, '-', '_');
      load_module(catalog, module_directory() / (stem + ".so"), true);
    }
  } catch (const BadInput& error) {
    throw HarnessError(error.what());
  }
}

std::vector<OptionalPart> optional_parts() {
  std::vector<OptionalPart> parts;
  std::ifstream lines(module_directory() / "optional-parts.txt");
  for (OptionalPart part; std::getline(lines, part.name, '\t') && std::getline(lines, part.version, '\t') &&
                          std::getline(lines, part.left_out);) {
    parts.push_back(part);
  }
  return parts;
}

std::vector<std::string> load_peer_modules(Catalog& catalog) {
  std::vector<std::string> problems;
  const std::vector<OptionalPart> parts = optional_parts();
  for (const fs::path file : modules_in(module_directory() / "peers")) {
    const std::string name = file.stem();
    const auto part = std::find_if(parts.begin(), parts.end(), [&](const auto& one) { return one.name == name; });
    if (part == parts.end()) continue;  // of an earlier build that had the peers
    if (::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr) {
      load_module(catalog, file, true, part->version);
    } else {
      problems.push_back(fmt::format("the peers in {} are left out: {}", file.filename().native(), ::dlerror()));
    }
  }
  return problems;
}

}  // namespace stressprim::engine
