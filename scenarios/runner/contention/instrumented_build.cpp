#include <sstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <stressprim/results/units.hpp>
#include <stressprim/scenarios/engine/machine.hpp>
#include <stressprim/scenarios/runner/contention/instrumented_build.hpp>
#include <stressprim/scenarios/runner/process/command.hpp>
#include <stressprim/scenarios/runner/process/interrupt.hpp>
#include <stressprim/scenarios/symbols/debug_info.hpp>

namespace stressprim::runner {
namespace {

namespace fs = std::filesystem;

// cmake/stressprim_contention.cmake writes these two sections.
constexpr const char* recipe_section = ".gnu.warning.stressprim_recipe";
constexpr const char* origin_section = ".gnu.warning.stressprim_origin";

struct Recipe {
  std::string cmake;
  std::string folder;
  std::string configuration;
  std::string target;
  std::string file;
};

Recipe recipe_of(const fs::path& plugin) {
  Recipe recipe;
  std::istringstream lines(symbols::DebugInfo(plugin).section(recipe_section));
  for (std::string* line : {&recipe.cmake, &recipe.folder, &recipe.configuration, &recipe.target, &recipe.file})
    std::getline(lines, *line);
  return recipe;
}

fs::path beside(fs::path plugin) { return plugin.replace_extension(".contention.so"); }

// Empty if there is none of this very build of the plugin.
fs::path find_build(const fs::path& plugin) {
  const std::string build_id = symbols::DebugInfo(plugin).section(".note.gnu.build-id");
  for (const fs::path& file : {beside(plugin), fs::path(recipe_of(plugin).file)}) {
    std::error_code absent;
    if (is_regular_file(file, absent) && !build_id.empty() &&
        symbols::DebugInfo(file).section(origin_section) == build_id)
      return canonical(file);
  }
  return {};
}

// Two builds in one folder at a time would damage it.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder) : descriptor_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    while (::flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) throw_if_interrupted();
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { ::close(descriptor_); }

 private:
  int descriptor_;
};

// If its sources have changed, building would replace the plugin and its twin, and so turn the base of a gate into its
// head. This puts them back, with their old times, so that the next build makes them again.
class KeptFile {
 public:
  explicit KeptFile(fs::path file) : file_(std::move(file)), copy_(file_.string() + ".kept") {
    fs::copy_file(file_, copy_, fs::copy_options::overwrite_existing, absent_);
    fs::last_write_time(copy_, fs::last_write_time(file_, absent_), absent_);
  }
  KeptFile(const KeptFile&) = delete;
  KeptFile& operator=(const KeptFile&) = delete;
  ~KeptFile() { is_replaced() ? fs::rename(copy_, file_, absent_) : void(fs::remove(copy_, absent_)); }

  [[nodiscard]] bool is_replaced() const {
    return fs::exists(copy_, absent_) && fs::last_write_time(copy_, absent_) != fs::last_write_time(file_, absent_);
  }

 private:
  fs::path file_;
  fs::path copy_;
  mutable std::error_code absent_;
};

// Returns what went wrong, if anything did.
std::string build(const Recipe& recipe, const std::vector<std::string>& targets) {
  constexpr engine::Nanoseconds an_hour = 3'600'000'000'000;
  std::vector<std::string> words{fs::exists(recipe.cmake) ? recipe.cmake : "cmake", "--build", recipe.folder,
                                 "--parallel", std::to_string(engine::this_machine().usable_cpus())};
  if (!recipe.configuration.empty()) words.insert(words.end(), {"--config", recipe.configuration});
  words.emplace_back("--target");
  words.insert(words.end(), targets.begin(), targets.end());
  const CommandResult built = run_command(words, an_hour);
  return built.succeeded() ? "" : fmt::format("`{}` failed: {}", results::join(words, " "), built.last_words());
}

}  // namespace

bool may_have_instrumented_build(const fs::path& plugin) { return !recipe_of(plugin).target.empty(); }

std::map<fs::path, InstrumentedBuild> instrumented_builds(const std::set<fs::path>& plugins,
                                                          const std::function<void(const std::string&)>& tell) {
  std::map<std::string, std::vector<fs::path>> by_folder;
  for (const fs::path& plugin : plugins) by_folder[recipe_of(plugin).folder].push_back(plugin);
  std::map<fs::path, InstrumentedBuild> builds;
  for (const auto& [folder, members] : by_folder) {
    const FolderLock lock(folder);
    std::vector<std::string> targets;
    for (const fs::path& plugin : members) {
      if (find_build(plugin).empty()) targets.push_back(recipe_of(plugin).target);
    }
    std::string problem;
    std::set<fs::path> outdated;
    if (std::error_code absent; !targets.empty() && fs::exists(folder + "/CMakeCache.txt", absent)) {
      tell(results::join(targets, ", "));
      std::map<fs::path, KeptFile> kept;
      for (const fs::path& plugin : members) {
        for (const fs::path& file : {plugin, fs::path(plugin).replace_extension(".explore.so")})
          kept.try_emplace(file, file);
      }
      problem = build(recipe_of(members.front()), targets);
      for (const auto& [file, keeper] : kept) {
        if (keeper.is_replaced()) outdated.insert(file);
      }
    }
    for (const fs::path& plugin : members) {
      InstrumentedBuild& found = builds[plugin] = {find_build(plugin)};
      if (!found.file.empty()) continue;
      const std::string target = recipe_of(plugin).target;
      const std::string remedy = fmt::format("build the CMake target {}, and keep its file beside the plugin", target);
      if (target.empty()) {
        found.obstacle = plugin.string() + " has no instrumented build; use this release's stressprim_add_plugin";
      } else if (!problem.empty()) {
        found.obstacle = problem;
      } else if (outdated.contains(plugin)) {
        found.obstacle = fmt::format("the sources of {} have changed since it was built; {}", plugin.string(), remedy);
      } else {
        found.obstacle = fmt::format("{} is missing, or is of another build; {}", beside(plugin).string(), remedy);
      }
    }
  }
  return builds;
}

}  // namespace stressprim::runner
