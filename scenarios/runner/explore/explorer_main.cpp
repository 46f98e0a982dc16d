// stressprim-explorer: the child process of `explore`, `replay` and `contention`. It is a program of its own because
// its hooks replace parts of libc, which must never be true of a program that measures.
#include <cstdio>
#include <string_view>

#include <fmt/format.h>
#include <sys/personality.h>
#include <unistd.h>

#include <stressprim/scenarios/explore/contention/contention.hpp>
#include <stressprim/scenarios/explore/plugin/plugin_explorer.hpp>
#include <stressprim/scenarios/explore/program/inspection.hpp>
#include <stressprim/scenarios/explore/program/program_explorer.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>
#include <stressprim/scenarios/runner/process/serve.hpp>

namespace stressprim::runner {
namespace {

explore::Command command_of(Field arguments) {
  return {arguments.at("executable").text(), arguments.get<std::vector<std::string>>("arguments", {}),
          arguments.at("directory").text()};
}

std::vector<explore::RaceRule> rules_of(Field arguments) {
  std::vector<explore::RaceRule> rules;
  for (const Field rule : arguments.at("race_rules").items())
    rules.push_back({rule.at("kind").text(), rule.at("pattern").text()});
  return rules;
}

explore::Explorer::Recorded recorded_in(Field arguments) {
  return {arguments.get<std::optional<std::string>>("program", {}), arguments.at("schedule").text(),
          rules_of(arguments)};
}

// All requests to one process are about one target.
explore::Explorer& explorer_for(Field arguments, std::chrono::nanoseconds timeout = {}) {
  const auto text = [&](const char* key) { return arguments.at(key).text(); };
  static explore::Explorer* explorer = nullptr;
  if (explorer == nullptr && arguments.find("executable"))
    explorer = new explore::ProgramExplorer(command_of(arguments), timeout);
  if (explorer == nullptr) {
    explorer = new explore::PluginExplorer(
        {text("primitive"), text("implementation"), text("contract_module"), text("subject_module")});
  }
  return *explorer;
}

explore::Watch watch_of(Server& server) {
  return [&server](bool progressed) { server.watch(progressed); };
}

Json list_request(Server& server, Field arguments) {
  const explore::Command command = command_of(arguments);
  Json tests = Json::array();
  for (const explore::Test& test :
       explore::list_tests(command, std::chrono::nanoseconds(server.timeout()), watch_of(server))) {
    tests.push({{"name", test.name}, {"arguments", test.arguments}});
  }
  return {{"tests", tests}, {"warnings", explore::build_warnings(command.executable)}};
}

Json explore_request(Server& server, Field arguments) {
  explore::Explorer& explorer = explorer_for(arguments, std::chrono::nanoseconds(server.timeout()));
  explore::SearchPlan plan{
      .seed = arguments.at("seed").count(),
      .most_threads = arguments.at("threads").count(),
      .race_rules = rules_of(arguments),
      .keep_going = arguments.get("keep_going", false),
      .exhaustive = arguments.get("exhaustive", false),
      .most_calls = arguments.get<std::uint64_t>("calls", 0),
      .warm = arguments.get("warm", false),
      .part = {arguments.get<std::uint64_t>("part", 0), arguments.get<std::uint64_t>("parts", 1)},
      .on_progress = [&](double done, double estimate) { server.tell({{"done", done}, {"estimate", estimate}}); }};
  if (const auto duration = arguments.find("duration_ns"))
    plan.duration = std::chrono::nanoseconds(duration->integer());
  if (const auto schedules = arguments.find("schedules")) plan.schedules = schedules->count();
  if (const auto program = arguments.find("program")) plan.only_program = explorer.decode_program(program->text());
  results::Case explored = explorer.explore(plan, watch_of(server));
  explored.id = "explored";
  return explored;
}

Json replay_request(Server& server, Field arguments) {
  explore::Explorer& explorer = explorer_for(arguments, std::chrono::nanoseconds(server.timeout()));
  const auto repeat = explorer.replay(recorded_in(arguments), watch_of(server));
  return {{"schedule_hash", repeat.schedule_hash}, {"failure", repeat.failure}};
}

Json contention_request(Server& server, Field arguments) {
  const explore::SimulationPlan plan{arguments.at("seed").count(), static_cast<unsigned>(arguments.at("cores").count()),
                                     arguments.at("steps").count(), arguments.at("transfer_ns").count()};
  const Field target = arguments.at("target");
  results::Case simulated =
      target.find("executable")
          ? explore::simulate_program(command_of(target), plan, std::chrono::nanoseconds(server.timeout()),
                                      watch_of(server))
          : explore::simulate_workload({target.at("primitives").text(), target.at("workload").text()},
                                       target.get<engine::CaseSpec>("case"), plan, watch_of(server));
  simulated.id = "simulated";
  return simulated;
}

// `replay` becomes this under a debugger, which then stops at the failure.
int debug(Field arguments) {
  if (arguments.find("executable"))
    explore::ProgramExplorer(command_of(arguments), {}).become_replay(arguments.at("schedule").text());
  explore::Runtime::instance().execution.trap_on_failure();
  const auto repeat = explorer_for(arguments).replay(recorded_in(arguments), [](bool) {});
  if (arguments.at("schedule_hash").text() != repeat.schedule_hash) fmt::print("The schedule no longer applies.\n");
  fmt::print("{}\n", repeat.failure ? repeat.failure->kind + ": " + repeat.failure->message : "Nothing failed.");
  return repeat.failure ? 1 : 0;
}

// Code that hashes the address of a static then behaves alike in every process. Some containers forbid this.
void restart_with_fixed_addresses(char** argv) {
  const int persona = ::personality(0xffffffff);
  if (persona == -1 || (persona & ADDR_NO_RANDOMIZE) != 0) return;
  if (::personality(static_cast<unsigned>(persona) | ADDR_NO_RANDOMIZE) != -1) ::execv(argv[0], argv);
}

int run_explorer(int argc, char** argv) {
  restart_with_fixed_addresses(argv);
  if (argc == 3 && argv[1] == std::string_view("debug"))
    return debug(results::JsonDocument("the arguments", argv[2]).root());
  return Server::serve({{"list", list_request},
                        {"explore", explore_request},
                        {"replay", replay_request},
                        {"contention", contention_request}});
}

}  // namespace
}  // namespace stressprim::runner

int main(int argc, char** argv) {
  int code = 2;
  try {
    code = stressprim::runner::run_explorer(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "stressprim-explorer: {}\n", error.what());
  }
  // The twin's statics are as the last schedule left them, which may be halfway through anything.
  std::fflush(nullptr);
  ::_exit(code);
}
