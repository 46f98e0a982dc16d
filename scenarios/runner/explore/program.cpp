#include <cstdlib>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include <stressprim/results/report/failures.hpp>
#include <stressprim/results/report/unique_ids.hpp>
#include <stressprim/scenarios/runner/explore/program.hpp>
#include <stressprim/scenarios/runner/process/child.hpp>
#include <stressprim/scenarios/runner/process/interrupt.hpp>
#include <stressprim/scenarios/runner/shell.hpp>

namespace stressprim::runner {
namespace {

bool is_executable_file(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) && ::access(path.c_str(), X_OK) == 0;
}

// The file itself may be a link, whose name the program can depend on, so only its folder is resolved.
std::string absolute_name(const std::filesystem::path& path) {
  return std::filesystem::canonical(std::filesystem::absolute(path).parent_path()) / path.filename();
}

std::string find_in_path(const std::string& name) {
  const char* variable = std::getenv("PATH");
  std::istringstream folders(std::string(variable != nullptr ? variable : "/bin:/usr/bin") + ':');
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path candidate = std::filesystem::path(folder) / name;
    if (is_executable_file(candidate)) return absolute_name(candidate);
  }
  if (std::error_code absent; std::filesystem::is_regular_file(name, absent)) {
    throw engine::BadInput(
        fmt::format("'{}' is not on the PATH, but is in this folder; write {}", name, shell_quoted("./" + name)));
  }
  throw engine::BadInput(
      fmt::format("there is no program '{}' on the PATH; give its path, such as build/{}", name, name));
}

// Requests and reports are JSON, which would replace the other bytes.
void require_utf8(const std::string& word) {
  if (results::JsonDocument("an argument", Json(word).text()).root().text() != word) {
    throw engine::BadInput(fmt::format("'{}' is not UTF-8, so a report could not record it", word));
  }
}

ProgramTests read_tests(Field answer, const Invocation& invocation) {
  ProgramTests listed{.warnings = answer.get<std::vector<std::string>>("warnings", {})};
  results::UniqueIds ids;
  for (const Field test : answer.at("tests").items()) {
    const std::string name = ids.take(test.get<std::string>("name", ""));
    listed.tests.push_back(
        {name, {invocation.executable, test.get<std::vector<std::string>>("arguments", {}), invocation.directory}});
  }
  return listed;
}

}  // namespace

std::string find_executable(const std::string& name) {
  if (name.empty()) throw engine::BadInput("the program's name is empty");
  if (name.find('/') == std::string::npos) return find_in_path(name);
  if (is_executable_file(name)) return absolute_name(name);
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(name, error);
  if (status.type() == std::filesystem::file_type::not_found) {
    throw engine::BadInput(fmt::format("the program {} does not exist; build it, or correct the path", name));
  }
  if (error) throw engine::BadInput(fmt::format("the program {}: {}", name, error.message()));
  if (std::filesystem::is_directory(status)) {
    throw engine::BadInput(fmt::format("{} is a folder; name the program in it", name));
  }
  throw engine::BadInput(fmt::format("{} is not executable; name the built program, or use chmod +x", name));
}

Invocation invocation_of(const std::vector<std::string>& command) {
  Invocation invocation{
      find_executable(command.front()), {command.begin() + 1, command.end()}, std::filesystem::current_path()};
  for (const std::string& word : {invocation.executable, invocation.directory}) require_utf8(word);
  for (const std::string& word : invocation.arguments) require_utf8(word);
  return invocation;
}

engine::CaseSpec test_case(const ProgramTest& test, const std::string& scenario, std::uint64_t seed) {
  const std::string file = std::filesystem::path(test.invocation.executable).filename();
  return {.id = fmt::format("{}/{}/{}{}{}", results::program_primitive, scenario, file, test.name.empty() ? "" : "/",
                            test.name),
          .primitive = std::string(results::program_primitive),
          .scenario = scenario,
          .implementation = file,
          .kind = "plugin",
          .seed = seed};
}

void refuse_selection(const Options& options, const std::string& program,
                      std::vector<std::pair<const char*, bool>> others) {
  const SelectionText& typed = options.text;
  others.insert(others.begin(), {{"--impl", !typed.implementations.empty()},
                                 {"--plugin", !options.plugins.empty()},
                                 {"--suite", !options.suite.empty()},
                                 {"--set", !options.settings.empty()},
                                 {"--input", !typed.input.empty()}});
  for (const auto& [option, is_given] : others) {
    if (!is_given) continue;
    throw engine::BadInput(fmt::format(
        "{} does not go with a program ({}); the program's own arguments follow its name", option, program));
  }
  if (!typed.primitive.empty()) {
    throw engine::BadInput(fmt::format("name a primitive ({}) or a program ({}), not both", typed.primitive, program));
  }
}

ProgramTests list_tests(const Invocation& invocation, engine::Nanoseconds timeout) {
  const DeferredInterrupts deferred;  // so that Ctrl-C ends whatever the explorer has started
  ProgramTests listed;
  try {
    Child explorer(explorer_program());
    listed = read_tests(explorer.request("list", program_target(invocation).request, timeout), invocation);
  } catch (const Refusal& refusal) {
    if (refusal.cause == Refusal::Cause::error) throw engine::HarnessError(refusal.what());
    if (refusal.cause != Refusal::Cause::failed) throw engine::BadInput(refusal.what());
    throw engine::BadInput(
        fmt::format("the tests of {} could not be listed: {}", invocation.executable, refusal.what()));
  }
  if (listed.tests.empty()) {
    throw engine::BadInput(fmt::format("nothing to explore: {} has no test{}", invocation.executable,
                                       invocation.arguments.empty() ? "" : " that its arguments select"));
  }
  return listed;
}

}  // namespace stressprim::runner
