// `stressprim replay`: repeats the failures in a report of `explore`.
#include <algorithm>
#include <fstream>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <stressprim/cli/explore_process.hpp>
#include <stressprim/cli/explore_text.hpp>
#include <stressprim/cli/streams.hpp>
#include <stressprim/cli/terminal.hpp>
#include <stressprim/results/report_json.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/engine/suggest.hpp>
#include <stressprim/scenarios/explore/runtime/vector_clock.hpp>

namespace stressprim::cli {
namespace {

struct ReplayOptions : Options {
  std::string report;
  std::string only_case;
};

bool is_replayable(const results::Case& recorded) {
  return recorded.failure && recorded.failure->replay.contains("program") &&
         recorded.failure->replay.contains("schedule");
}

std::vector<results::Case> recorded_failures(const ReplayOptions& options) {
  std::vector<results::Case> cases = results::load_report(options.report).cases;
  std::erase_if(cases, [](const results::Case& recorded) { return !recorded.failure; });
  if (std::ranges::none_of(cases, is_replayable)) {
    throw engine::BadInput(options.report + " has no failure with a schedule; only `stressprim explore` records them");
  }
  if (options.only_case.empty()) return cases;
  std::vector<std::string> ids;
  for (const results::Case& recorded : cases) {
    if (recorded.id == options.only_case) return {recorded};
    ids.push_back(recorded.id);
  }
  throw engine::unknown_name("failed case", options.only_case, ids);
}

std::vector<std::string> recorded_plugins(const std::vector<results::Case>& cases) {
  std::vector<std::string> plugins;
  for (const results::Case& recorded : cases) {
    for (const char* key : {"primitive_plugin", "plugin"}) {
      const auto plugin = recorded.failure->replay.find(key);
      if (plugin == recorded.failure->replay.end()) continue;
      if (std::error_code absent; !std::filesystem::exists(plugin->second, absent)) {
        throw engine::BadInput(
            fmt::format("{} needs the plugin {}; say where it is now with --plugin", recorded.id, plugin->second));
      }
      plugins.push_back(plugin->second);
    }
  }
  return plugins;
}

void require_explorable(const engine::Catalog& catalog, const results::Case& recorded) {
  const auto* implementation = catalog.implementation(recorded.primitive, recorded.implementation);
  // A plugin's implementation may have the name of a built-in one, and neither stands for the other.
  const bool was_built_in = !recorded.failure->replay.contains("plugin");
  std::string obstacle;
  if (implementation == nullptr || implementation->module->built_in != was_built_in) {
    obstacle = was_built_in && implementation ? "a plugin has taken the name of the built-in implementation"
                                              : "no plugin that is loaded has that implementation";
  } else if (obstacle = reason_to_skip(catalog, *implementation); obstacle.empty()) {
    obstacle = missing_twin(*implementation->module);
  }
  if (!obstacle.empty()) throw engine::BadInput(fmt::format("{} cannot be replayed: {}", recorded.id, obstacle));
}

bool is_under_debugger() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") {
  }
  int tracer = 0;
  return status >> tracer && tracer != 0;
}

results::Case without_results(const results::Case& recorded) {
  return {.id = recorded.id,
          .primitive = recorded.primitive,
          .scenario = recorded.scenario,
          .implementation = recorded.implementation,
          .kind = recorded.kind,
          .threads = std::clamp<int>(recorded.threads, 1, explore::max_threads),
          .seed = recorded.seed};
}

results::Case replay_case(const engine::Catalog& catalog, const results::Case& recorded, engine::Nanoseconds timeout) {
  results::Case repeated = without_results(recorded);
  if (is_replayable(recorded)) {
    Exploration(catalog, repeated, timeout).replay(*recorded.failure);
  } else {
    repeated.status = results::Status::inconclusive;
    repeated.reason = fmt::format("its {} has no schedule to repeat; explore it again", recorded.failure->kind);
  }
  return repeated;
}

int replay_report(const ReplayOptions& options) {
  const auto timeout = explained("--timeout", [&] { return engine::parse_duration(options.timeout); });
  if (std::error_code absent; std::filesystem::equivalent(options.report, options.output, absent)) {
    throw engine::BadInput(fmt::format("-o {} would replace the report that is replayed", options.output));
  }
  const std::vector<results::Case> cases = recorded_failures(options);
  explorer_program();
  engine::Catalog catalog;
  load_catalog(catalog, options.plugins.empty() ? recorded_plugins(cases) : options.plugins, false);
  for (const results::Case& recorded : cases) {
    if (is_replayable(recorded)) require_explorable(catalog, recorded);
  }

  if (is_under_debugger() && std::ranges::any_of(cases, is_replayable)) {
    results::Case first = *std::ranges::find_if(cases, is_replayable);
    print_text(stderr,
               fmt::format("Replaying {} in this process; it raises SIGTRAP where it fails.\n", printable(first.id)));
    Exploration(catalog, first, timeout).become_replay(*first.failure);
  }
  Session session("replay", options, cases.size());
  return session.conduct([&] {
    for (const results::Case& recorded : cases) announce_explored(session, replay_case(catalog, recorded, timeout));
    announce_limits(session);
  });
}

}  // namespace

Action replay_command(CLI::App& app) {
  const auto options = std::make_shared<ReplayOptions>();
  app.add_option("REPORT", options->report, "Of `stressprim explore`")->required()->type_name("");
  app.add_option("--case", options->only_case, "Replay only this case [all that failed]")->type_name("ID");
  add_plugin_option(app, options->plugins);
  app.add_option("--timeout", options->timeout, "Time without progress that is a hang [30s]")->type_name("TIME");
  app.add_option("-o,--output", options->output, "The new report; - is standard output [under stressprim-reports/]")
      ->type_name("FILE");
  app.footer(R"(Without --plugin, it loads the plugins that the report names.

Examples:
  stressprim replay race.json
  gdb -ex run --args stressprim replay race.json)");
  return [options] { return replay_report(*options); };
}

}  // namespace stressprim::cli
