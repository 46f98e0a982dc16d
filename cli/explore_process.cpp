#include <cerrno>
#include <cstring>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <stressprim/cli/explore_process.hpp>
#include <stressprim/cli/messages.hpp>
#include <stressprim/cli/session.hpp>
#include <stressprim/scenarios/engine/modules.hpp>

namespace stressprim::cli {

std::filesystem::path explorer_program() {
  if (stressprim::detail::checking_build) {
    throw engine::BadInput("this build has a sanitizer, whose place the explorer would take; use a build without one");
  }
  std::filesystem::path program = engine::module_directory() / "stressprim-explorer";
  if (!std::filesystem::exists(program))
    throw engine::HarnessError(program.string() + " is missing; a build with a sanitizer has none");
  return program;
}

std::string obstacle_to_exploring(const engine::Catalog& catalog,
                                  const engine::Registered<engine::Implementation>& implementation) {
  if (!catalog.primitive(implementation.primitive)->contract) return "its primitive has no model";
  if (!implementation.subject) return "it registers no subject";
  const engine::Module& module = *implementation.module;
  const std::filesystem::path twin = engine::twin_of(module.path);
  if (std::filesystem::exists(twin)) return {};
  if (implementation.about.kind == engine::ImplementationKind::peer) return "peers are not instrumented";
  return fmt::format("its instrumented twin {} is missing; stressprim_add_plugin builds it", twin.string());
}

Exploration::Exploration(const engine::Catalog& catalog, results::Case& subject, engine::Nanoseconds timeout)
    : subject_(subject),
      contract_module_(*catalog.primitive(subject.primitive)->module),
      subject_module_(*catalog.implementation(subject.primitive, subject.implementation)->module),
      timeout_(timeout) {}

Json Exploration::target() const {
  return {{"primitive", subject_.primitive},
          {"implementation", subject_.implementation},
          {"contract_module", contract_module_.path.string()},
          {"twin", engine::twin_of(subject_module_.path).string()}};
}

results::Case Exploration::search(const Budget& budget, const std::optional<std::string>& program) const {
  Json arguments = target();
  arguments["seed"] = subject_.seed;
  arguments["threads"] = subject_.threads;
  if (budget.schedules) arguments["schedules"] = *budget.schedules;
  if (budget.duration || !budget.schedules)
    arguments["duration_ns"] = budget.duration.value_or(default_exploration_time);
  if (program) arguments["program"] = *program;
  return unpack(Child(explorer_program()).request("explore", arguments, timeout_), results::read_case);
}

void Exploration::explore(const Budget& budget, const std::optional<std::string>& program) {
  try {
    results::Case found = search(budget, program);
    subject_.status = found.status;
    subject_.reason = std::move(found.reason);
    subject_.failure = std::move(found.failure);
    subject_.counters = std::move(found.counters);
    subject_.unchecked = std::move(found.unchecked);
    if (subject_.failure) confirm();
    if (subject_.failure) name_plugins(*subject_.failure);
  } catch (const Refusal& refusal) {
    if (refusal.cause == Refusal::Cause::bad_input) throw engine::BadInput(refusal.what());
    record_refusal(subject_, refusal);
  }
}

void Exploration::confirm() {
  constexpr Budget second_look{default_exploration_time, 20'000};
  const results::Failure& first = *subject_.failure;
  if (const Repeat repeat = replay(first); repeat.applies && repeat.failure) return;

  const std::string cause =
      "the code depends on something that the explorer does not control, such as rdtsc, a random "
      "device or the address of a static";
  if (auto second = search(second_look, first.replay.at("program")).failure) {
    subject_.failure = std::move(second);
    subject_.warnings.push_back("its program fails in a fresh process too, but under another schedule: " + cause);
    return;
  }
  subject_.status = results::Status::inconclusive;
  subject_.reason = fmt::format("a {} ({}) did not recur in a fresh process: {}", first.kind, first.message, cause);
  subject_.failure.reset();
}

void Exploration::name_plugins(results::Failure& failure) const {
  if (!subject_module_.built_in) failure.replay["plugin"] = subject_module_.path;
  if (!contract_module_.built_in && &contract_module_ != &subject_module_) {
    failure.replay["primitive_plugin"] = contract_module_.path;
  }
}

Json Exploration::replay_arguments(const results::Failure& recorded) const {
  Json arguments = target();
  arguments["program"] = recorded.replay.at("program");
  arguments["schedule"] = recorded.replay.at("schedule");
  arguments["schedule_hash"] = recorded.schedule_hash;
  return arguments;
}

Exploration::Repeat Exploration::replay(const results::Failure& recorded) const {
  const Json answer = Child(explorer_program()).request("replay", replay_arguments(recorded), timeout_);
  Repeat repeat{.applies = answer.at("schedule_hash") == recorded.schedule_hash};
  if (answer.contains("failure")) {
    repeat.failure = unpack(answer["failure"], results::read_failure);
    name_plugins(*repeat.failure);
  }
  return repeat;
}

void Exploration::become_replay(const results::Failure& recorded) const {
  const std::string program = explorer_program();
  ::execl(program.c_str(), program.c_str(), "debug", replay_arguments(recorded).dump().c_str(), nullptr);
  throw engine::HarnessError(fmt::format("{} could not be started: {}", program, std::strerror(errno)));
}

}  // namespace stressprim::cli
