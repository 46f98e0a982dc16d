// A side that answers the versioned requests.
#include <filesystem>

#include <fmt/format.h>
#include <unistd.h>

#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/scenarios/engine/modules.hpp>
#include <stressprim/scenarios/engine/retake.hpp>
#include <stressprim/scenarios/runner/gate/side.hpp>
#include <stressprim/scenarios/runner/process/case_process.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>

namespace stressprim::runner {
namespace {

Launch launch_for(const std::string& file, const ParsedOptions& parsed) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(file, error);
  if (error) throw engine::BadInput(error.message());
  Launch launch{path, parsed.plugins, parsed.timeout, parsed.pin};
  if (file.ends_with(".so") || path.extension() == ".so") {
    launch.program = engine::this_program();
    launch.plugins.push_back(path);
  } else if (!is_regular_file(path)) {
    throw engine::BadInput("not a file; name the program itself, such as build/release/bin/stressprim");
  } else if (::access(path.c_str(), X_OK) != 0) {
    throw engine::BadInput("neither an executable nor a plugin (.so); for saved reports, use `stressprim compare`");
  }
  return launch;
}

class ProcessSlices final : public SliceSource {
 public:
  ProcessSlices(const Launch& launch, const engine::CaseSpec& spec, const results::Context& context)
      : process_(launch, spec), case_(blank_case(spec)), context_(context) {
    warnings = process_.warnings();
  }

  // A process retakes its own slices, unless it is of release 0.1.0.
  Measurement measure(const Slice& slice) override {
    Measurement measured;
    const std::uint64_t retakes = take_undisturbed(engine::machine_clock(), slice.length, [&](engine::Nanoseconds) {
      measured = process_.measure({.duration = slice.length, .latency = slice.has_latency, .undisturbed = true});
      infer_disturbance(measured.repetition, case_, context_);
      return engine::Take{!measured.repetition.dropped_seconds && !measured.repetition.disturbed.empty()};
    });
    measured.repetition.retakes += retakes;
    return measured;
  }

  void finish() override { process_.finish(); }

 private:
  CaseProcess process_;
  results::Case case_;
  const results::Context& context_;
};

class StressprimSide final : public GateSide {
 public:
  StressprimSide(const std::string& label, const std::string& file, const ParsedOptions& parsed)
      : GateSide(label), launch_(with_place(label, [&] { return launch_for(file, parsed); })) {
    if (launch_.plugins.size() > parsed.plugins.size()) plugin_ = launch_.plugins.back();
    try {
      context_ = ask_context(launch_);
    } catch (const std::runtime_error& error) {
      throw engine::BadInput(fmt::format(
          "{}: it is no Google Benchmark program, and does not answer as a stressprim does: {}", label_, error.what()));
    }
    // A side whose modules do not load would later seem merely to lack every case.
    try {
      ask_plan(launch_, {});
    } catch (const Refusal& refusal) {
      throw engine::BadInput(fmt::format("{}: {}", label_, refusal.what()));
    }
  }

  std::unique_ptr<SliceSource> open(const engine::CaseSpec& spec) override {
    return std::make_unique<ProcessSlices>(launch_, spec, context_);
  }

  [[nodiscard]] results::Case simulate(const engine::CaseSpec& spec) const override {
    try {
      Child child(launch_.program);
      return child.request("contention", {{"plugins", launch_.plugins}, {"case", spec}}, launch_.timeout)
          .as<results::Case>();
    } catch (const Refusal& refusal) {
      const bool is_too_old = std::string_view(refusal.what()).ends_with("does not know the request");
      if (refusal.cause != Refusal::Cause::bad_input && !is_too_old) throw;
      throw engine::BadInput(label_ + ": " + (is_too_old ? "this release has no `contention`" : refusal.what()));
    }
  }

  [[nodiscard]] std::string plugin() const override { return plugin_; }

 private:
  Plan make_plan(const engine::Selection& selection) override {
    try {
      PlannedCases planned = ask_plan(launch_, selection);
      modules_.merge(planned.modules);
      return {.groups = std::move(planned.groups)};
    } catch (const Refusal& refusal) {
      if (refusal.cause == Refusal::Cause::bad_input) return {.rejection = refusal.what()};
      throw engine::HarnessError(fmt::format("{}: {}", label_, refusal.what()));
    }
  }

  Launch launch_;
  std::string plugin_;
};

}  // namespace

std::unique_ptr<GateSide> stressprim_side(const std::string& label, const std::string& file,
                                          const ParsedOptions& parsed) {
  return std::make_unique<StressprimSide>(label, file, parsed);
}

}  // namespace stressprim::runner
