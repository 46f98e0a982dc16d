// `stressprim run`: measures each group of cases, a process for each, with their repetitions interleaved.
#include <memory>

#include <CLI/CLI.hpp>

#include <stressprim/cli/case_process.hpp>
#include <stressprim/cli/jobs.hpp>
#include <stressprim/cli/run_table.hpp>
#include <stressprim/cli/session.hpp>
#include <stressprim/cli/warnings.hpp>
#include <stressprim/results/disturbance.hpp>
#include <stressprim/scenarios/engine/modules.hpp>

namespace stressprim::cli {
namespace {

constexpr engine::Nanoseconds default_repetition_time = 100'000'000;
constexpr std::size_t default_repetitions = 9;

// One case of a group, while it is measured.
class Contender {
 public:
  Contender(const Launch& launch, const engine::CaseSpec& spec) : result_(blank_case(spec)) {
    attempt([&] { process_ = std::make_unique<CaseProcess>(launch, spec); });
  }

  void repeat(engine::Nanoseconds duration) {
    attempt([&] {
      Measurement measured = process_->measure_undisturbed(duration, true);
      achieved_rates_.push_back(measured.achieved_rate);
      turns_missed_ += measured.turns_missed;
      add_repetition(result_, std::move(measured.repetition), measured.latency_ns);
    });
  }

  results::Case conclude(const results::Context& context) {
    attempt([&] {
      process_->finish();
      summarise(result_, context.clock_resolution_ns);
      if (auto& rate = result_.rate) rate->sustained = is_sustained(*rate, achieved_rates_);
    });
    return std::move(result_);
  }

  [[nodiscard]] std::uint64_t turns_missed() const { return turns_missed_; }

 private:
  template <class Step>
  void attempt(Step step) {
    try {
      if (result_.status == results::Status::passed) step();
    } catch (const Refusal& refusal) {
      record_refusal(result_, refusal);
    }
  }

  results::Case result_;
  std::unique_ptr<CaseProcess> process_;
  std::vector<double> achieved_rates_;
  std::uint64_t turns_missed_ = 0;
};

void add_ratios_to_reference(std::vector<results::Case>& group) {
  const auto reference =
      std::find_if(group.begin(), group.end(), [](const auto& one) { return one.implementation == "reference"; });
  if (reference == group.end()) return;
  for (results::Case& one : group) {
    if (&one != &*reference) set_ratio(one, *reference);
  }
}

std::vector<results::Case> measure_group(const Job& job, const Launch& launch, Session& session) {
  std::vector<Contender> contenders;
  contenders.reserve(job.cases.size());
  for (const engine::CaseSpec& spec : job.cases) contenders.emplace_back(launch, spec);

  const std::size_t count = contenders.size();
  const std::size_t turns = count * job.entry->repetitions.value_or(default_repetitions);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    // Each round starts one further along, so that no case always runs first.
    contenders[(turn + turn / count) % count].repeat(job.entry->duration.value_or(default_repetition_time));
    session.progress().update(static_cast<double>(turn + 1) / static_cast<double>(turns));
  }

  std::vector<results::Case> group;
  group.reserve(count);
  for (Contender& contender : contenders) group.push_back(contender.conclude(session.report().context));
  add_ratios_to_reference(group);
  for (std::size_t i = 0; i < count; ++i) {
    if (group[i].throughput) group[i].warnings = case_warnings(group[i], contenders[i].turns_missed());
  }
  return group;
}

int run_selection(const Options& options) {
  Choices choices(options);
  engine::Catalog catalog;
  load_catalog(catalog, choices.plugins);
  const Jobs jobs =
      plan_jobs(choices, [&](const Entry& entry) { return plan_cases(catalog, entry.selection, choices.inputs); });
  const Launch launch{engine::this_program(), choices.plugins, choices.timeout, choices.pin};

  Session session("run", options, jobs.cases, jobs.shard);
  return session.conduct([&] {
    for (const Job& job : jobs.list) {
      for (const engine::CaseSpec& spec : job.cases) {
        const engine::Module& module = *catalog.implementation(spec.primitive, spec.implementation)->module;
        for (const std::string& warning : build_warnings(module)) session.warn(warning);
      }
      const std::string label = group_label(job.cases.front());
      session.progress().begin(label, job.cases.size());
      const std::vector<results::Case> group = measure_group(job, launch, session);
      session.add(group);
      session.print(group_table(label, group, session.screen()));
    }
    session.print(run_summary(session.report().cases));
  });
}

}  // namespace

Action run_command(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  add_selection_options(app, *options);
  app.add_option("--duration", options->text.duration, "Of each repetition, and again for latency [100ms]")
      ->type_name("TIME");
  app.add_option("--repetitions", options->text.repetitions, "Six or more give an interval [9]")->type_name("N");
  add_list_option(app, "--rate", options->text.rates, "Operations a second over all workers, on a fixed timetable");
  app.add_flag("--no-pin", options->no_pin, "Leave workers to the scheduler, as when runs share a machine");
  app.footer(R"(Cases have 2 threads unless told otherwise, and lists multiply.

Examples:
  stressprim run --suite smoke
  stressprim run cache hit --impl all --threads 1,2,8 -o hit.json
  stressprim run cache trace --input keys.txt.gz --threads 1 --set capacity=1k,10k
  stressprim run spsc-queue stream --rate 100k,1M
  stressprim run --plugin build/mine.so --impl mine,reference)");
  return [options] { return run_selection(*options); };
}

}  // namespace stressprim::cli
