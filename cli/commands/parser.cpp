#include <algorithm>

#include <CLI/CLI.hpp>

#include <stressprim/cli/commands/parser.hpp>
#include <stressprim/cli/text/wrap.hpp>
#include <stressprim/scenarios/engine/suggest.hpp>

namespace stressprim::cli {
namespace {

class HelpFormatter final : public CLI::Formatter {
 public:
  // Later releases of CLI11 would reflow the examples.
  std::string make_help(const CLI::App* command, std::string name, CLI::AppFormatMode mode) const override {
    return make_description(command) + make_usage(command, std::move(name)) + make_positionals(command) +
           make_groups(command, mode) + make_subcommands(command, mode) + '\n' + command->get_footer() + '\n';
  }

  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    constexpr std::size_t column = 26;
    return entry(make_option_name(option, is_positional) + make_option_opts(option), option->get_description(), column);
  }

  std::string make_subcommand(const CLI::App* command) const override {
    constexpr std::size_t column = 14;
    return entry(command->get_name(), command->get_description(), column);
  }

 private:
  static std::string entry(const std::string& name, const std::string& help, std::size_t column) {
    const std::string start = "  " + name;
    std::string text = paragraph(help, column, column);
    return start.size() < column && !text.empty() ? text.replace(0, start.size(), start) : start + '\n' + text;
  }
};

// Throws BadInput with a suggestion, if one of the arguments that are left over looks like an option.
void refuse_unknown_option(const CLI::App& command) {
  std::vector<std::string> known;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;  // hidden
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const std::string& word : command.remaining()) {
    if (word == "--") return;
    if (word.size() > 1 && word.front() == '-')
      throw engine::unknown_name("option", word.substr(0, word.find('=')), known);
  }
}

}  // namespace

Parser::Option Parser::Option::required() const { return {declared->required()}; }

Parser::Option Parser::Option::not_empty() const {
  return {
      declared->check([](const std::string& value) { return std::string(value.empty() ? "the value is empty" : ""); })};
}

Parser::Option Parser::add(const char* name, const char* type, std::string& value, const char* help) {
  return add(name, type, [&value](const std::string& given) { value = given; }, help);
}

Parser::Option Parser::add(const char* name, const char* type, const Take& take, const char* help) {
  return {command_.add_option_function<std::string>(name, take, help)->type_name(type)};
}

Parser::Option Parser::add_many(const char* name, const char* type, std::vector<std::string>& values,
                                const char* help) {
  return add_many(name, type, [&values](const std::string& given) { values.push_back(given); }, help);
}

Parser::Option Parser::add_many(const char* name, const char* type, const Take& take, const char* help) {
  const auto take_each = [take](const std::vector<std::string>& values) {
    for (const std::string& value : values) take(value);
  };
  CLI::Option* option = command_.add_option_function<std::vector<std::string>>(name, take_each, help);
  return {option->allow_extra_args(name[0] != '-')->type_name(type)};
}

void Parser::add_flag(const char* name, bool& value, const char* help) { command_.add_flag(name, value, help); }

void Parser::set_help(const char* name, const char* help) {
  CLI::Option* option = command_.get_option(name);
  help == nullptr ? option->group("") : option->description(help);
}

void Parser::parse(const std::string& footer) {
  command_.footer(footer);
  try {
    command_.get_parent()->parse(static_cast<int>(arguments_.size()), arguments_.data());
  } catch (const CLI::ExtrasError&) {
    refuse_unknown_option(command_);
    throw;
  }
}

std::vector<std::string> Parser::parse_known(const std::string& footer) {
  command_.allow_extras();
  parse(footer);
  return command_.remaining();
}

std::vector<std::string> Parser::parse_until_dashes(const std::string& footer) {
  const auto dashes = std::find(arguments_.begin(), arguments_.end(), std::string_view("--"));
  std::vector<std::string> rest(dashes == arguments_.end() ? dashes : dashes + 1, arguments_.end());
  arguments_ = {arguments_.begin(), dashes};
  parse(footer);
  return rest;
}

int run_command_line(const Program& program, int argc, char** argv) {
  CLI::App app(program.summary, "stressprim");
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_version_flag("--version", program.version);
  app.require_subcommand(1);
  std::vector<std::string> names;
  for (const Command& command : program.commands) app.add_subcommand(names.emplace_back(command.name), command.summary);
  app.footer(program.footer);
  if (argc < 2) throw engine::BadInput("a command is needed, such as `stressprim run --suite smoke`; see --help");

  char** const word = std::find_first_of(argv + 1, argv + argc, names.begin(), names.end());
  if (argv[1][0] != '-' && word != argv + 1) throw engine::unknown_name("command", argv[1], names);
  try {
    for (const Command& command : program.commands) {
      if (word == argv + argc || std::string_view(*word) != command.name) continue;
      Parser parser(*app.get_subcommand(command.name), {argv, argv + argc});
      return command.run(parser);
    }
    app.parse(argc, argv);  // throws for --help and --version too
    throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::Error& error) {
    throw engine::BadInput(std::string(error.what()) + "; see --help");
  }
}

}  // namespace stressprim::cli
