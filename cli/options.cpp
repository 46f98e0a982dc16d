#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <stressprim/cli/case_process.hpp>
#include <stressprim/cli/options.hpp>
#include <stressprim/cli/output.hpp>
#include <stressprim/cli/serve.hpp>
#include <stressprim/cli/suite.hpp>
#include <stressprim/scenarios/engine/modules.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>

namespace stressprim::cli {
namespace {

constexpr double most_shards = 10'000;

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw engine::BadInput(fmt::format("'{}' is not K/N, such as 1/4", text));
  const auto count = engine::parse_integer(text.substr(slash + 1), 1, most_shards);
  const auto index = engine::parse_integer(text.substr(0, slash), 1, static_cast<double>(count));
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

void add_setting(SelectionText& text, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) throw engine::BadInput(fmt::format("'{}' is not KEY=VALUE", setting));
  auto& values = text.settings[std::string(engine::trimmed(std::string_view(setting).substr(0, equals)))];
  for (std::string& value : split_list(setting.substr(equals + 1))) values.push_back(std::move(value));
}

std::vector<SelectionText> selection_texts(const Options& options) {
  SelectionText typed = options.text;
  for (const std::string& setting : options.settings)
    explained("--set " + setting, [&] { add_setting(typed, setting); });
  if (options.suite.empty()) return {typed};
  std::vector<SelectionText> texts;
  for (const SelectionText& text : load_suite(options.suite)) {
    if (auto narrowed = narrow(text, typed)) texts.push_back(std::move(*narrowed));
  }
  if (texts.empty()) {
    throw engine::BadInput(fmt::format("{} has no selection of {} {}", options.suite, typed.primitive, typed.scenario));
  }
  return texts;
}

// A plugin that crashes or exits as it is loaded would otherwise decide this program's exit code.
void try_loading(const std::vector<std::string>& plugins) {
  try {
    ask_plan({engine::this_program(), plugins}, {});
  } catch (const Refusal& refusal) {
    if (refusal.cause != Refusal::Cause::failed) return;  // loading here gives the same error, or none
    throw engine::BadInput(
        fmt::format("plugin {}: while it was being loaded: {}", fmt::join(plugins, " or "), refusal.what()));
  }
}

}  // namespace

void add_list_option(CLI::App& app, const std::string& name, std::vector<std::string>& items, const std::string& help) {
  const auto take = [&items, name](const std::vector<std::string>& lists) {
    for (const std::string& list : lists) {
      for (std::string& item : explained(name, [&] { return split_list(list); })) items.push_back(std::move(item));
    }
  };
  app.add_option_function<std::vector<std::string>>(name, take, help)->allow_extra_args(false)->type_name("A,B");
}

void add_plugin_option(CLI::App& app, std::vector<std::string>& plugins) {
  app.add_option("--plugin", plugins, "A plugin to load")->allow_extra_args(false)->type_name("FILE.so");
}

void add_selection_options(CLI::App& app, Options& options) {
  // An unset shell variable must not quietly select the default.
  const auto given = [](const std::string& value) { return std::string(value.empty() ? "the value is empty" : ""); };
  const auto add = [&](const char* name, const char* type, std::string& value, const std::string& help) {
    app.add_option(name, value, help)->type_name(type)->check(given);
  };
  SelectionText& text = options.text;
  add("PRIMITIVE", "", text.primitive, "As `stressprim list` shows; all if left out");
  add("SCENARIO", "", text.scenario, "Likewise");
  add_list_option(app, "--impl", text.implementations, "Implementations, or all [core,reference, or the plugin's]");
  add_list_option(app, "--threads", text.threads, "Workers, from 1 to 1024");
  app.add_option("--set", options.settings, "Values of a parameter")->allow_extra_args(false)->type_name("KEY=V1,V2");
  add("--input", "FILE", text.input, "Real input, plain or compressed; - is standard input");
  add("--suite", "NAME|FILE", options.suite, "smoke, ci, full, or a JSON file of selections");
  add_plugin_option(app, options.plugins);
  add("--shard", "K/N", options.shard, "Run only the Kth of N equal parts");
  add("--seed", "N", text.seed, "Decides the operations [1]");
  add("--timeout", "TIME", options.timeout, fmt::format("Time without progress that is a hang [{}]", options.timeout));
  add("-o,--output", "FILE", options.output, "The report; - is standard output [under stressprim-reports/]");
}

void load_catalog(engine::Catalog& catalog, const std::vector<std::string>& plugins, bool with_peers) {
  const bool is_command = !Server::is_serving();
  if (is_command && !plugins.empty()) try_loading(plugins);
  engine::load_built_in_modules(catalog);
  if (with_peers) {
    for (const std::string& problem : engine::load_peer_modules(catalog)) print_warning(problem);
  }
  for (const std::string& plugin : plugins) engine::load_module(catalog, plugin);
  catalog.resolve();
  if (!is_command) return;
  for (const std::string& note : catalog.notes()) print_warning(note);
}

Choices::Choices(const Options& options)
    : plugins(options.plugins),
      timeout(explained("--timeout", [&] { return engine::parse_duration(options.timeout); })),
      pin(!options.no_pin) {
  if (!options.shard.empty()) shard = explained("--shard", [&] { return parse_shard(options.shard); });
  for (const SelectionText& text : selection_texts(options)) {
    entries.push_back(explained(text.origin, [&] { return parse_entry(text, inputs); }));
  }
}

}  // namespace stressprim::cli
