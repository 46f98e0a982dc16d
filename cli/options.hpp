// The options that every command which runs cases has, and what they come to.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <stressprim/cli/commands.hpp>
#include <stressprim/cli/selection_text.hpp>

namespace stressprim::cli {

struct Options {
  SelectionText text;  // a command binds its own --duration, --repetitions and the like to these members
  std::vector<std::string> settings;
  std::string suite;
  std::vector<std::string> plugins;
  std::string shard;
  std::string timeout = "30s";
  std::string output;
  bool no_pin = false;
};

// Declares SELECTION and -o. Positionals that come before PRIMITIVE must be declared first.
void add_selection_options(CLI::App& app, Options& options);

// An option that takes a list with commas and may be repeated.
void add_list_option(CLI::App& app, const std::string& name, std::vector<std::string>& items, const std::string& help);

void add_plugin_option(CLI::App& app, std::vector<std::string>& plugins);

// The built-in modules, the peers and the user's plugins.
void load_catalog(engine::Catalog& catalog, const std::vector<std::string>& plugins, bool with_peers = true);

struct Shard {
  std::size_t index = 1;  // from 1
  std::size_t count = 1;
};

// Options, checked and parsed. The constructor throws BadInput.
struct Choices {
  explicit Choices(const Options& options);

  engine::Inputs inputs;
  std::deque<Entry> entries;  // one, or those of the suite
  std::vector<std::string> plugins;
  std::optional<Shard> shard;
  engine::Nanoseconds timeout;
  bool pin;
};

}  // namespace stressprim::cli
