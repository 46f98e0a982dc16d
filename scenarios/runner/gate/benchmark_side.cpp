// A side that is a Google Benchmark program. Its cases are its benchmarks, and each slice is a process.
#include <filesystem>

#include <unistd.h>

#include <stressprim/results/report/unique_ids.hpp>
#include <stressprim/scenarios/runner/context.hpp>
#include <stressprim/scenarios/runner/gate/benchmark_program.hpp>

namespace stressprim::runner {
namespace {

class BenchmarkSide final : public GateSide {
 public:
  BenchmarkSide(const std::string& label, const std::filesystem::path& file, const std::string& filter,
                engine::Nanoseconds timeout)
      : GateSide(label), program_(file, timeout) {
    context_ = describe_context();
    context_.compiler = context_.flags = "";  // those are not the program's
    results::UniqueIds ids;
    std::map<std::string, std::size_t> uses;
    for (const std::string& name : with_place(label, [&] { return program_.names(filter); })) {
      const std::string& id = order_.emplace_back(ids.take(name));
      benchmarks_[id] = {name, uses[name]++};
      modules_[id] = canonical(file);
    }
  }

  std::unique_ptr<SliceSource> open(const engine::CaseSpec& spec) override {
    return std::make_unique<Slices>(*this, benchmarks_.at(spec.id));
  }

  [[nodiscard]] results::Case simulate(const engine::CaseSpec&) const override {
    throw engine::BadInput(label_ +
                           ": for a program's line transfers, use `contention` on each side and then `compare`");
  }

  [[nodiscard]] bool is_program() const override { return true; }
  [[nodiscard]] bool takes_iterations() const override { return names_its_release_; }

 private:
  struct Benchmark {
    std::string name;
    std::size_t number = 0;  // among those of that name
  };

  struct Slices final : SliceSource {
    Slices(BenchmarkSide& of, const Benchmark& benchmark) : side(of), benchmark(benchmark) {}
    Measurement measure(const Slice& slice) override { return side.measure(benchmark, slice); }

    BenchmarkSide& side;
    const Benchmark& benchmark;
  };

  static std::size_t threads_in(const std::string& name) {
    const std::size_t at = name.rfind("/threads:");
    return at == std::string::npos ? 1 : std::max(std::strtoul(&name[name.find(':', at) + 1], nullptr, 10), 1UL);
  }

  Plan make_plan(const engine::Selection&) override {
    Plan plan;
    for (const std::string& id : order_) plan.groups.push_back({{.id = id, .threads = threads_in(id)}});
    if (order_.empty()) plan.rejection = "it has no benchmark, or none that the filter selects";
    return plan;
  }

  Measurement measure(const Benchmark& benchmark, const Slice& slice) {
    const results::Report report = program_.run(benchmark.name, slice);
    if (benchmark.number >= report.cases.size())
      throw Refusal(Refusal::Cause::error, "",
                    "the program wrote no result for it; its main must hand its arguments to the library");
    names_its_release_ = !report.context.version.empty();  // as all do from 1.8.4 on
    const results::Case& found = report.cases[benchmark.number];
    if (!found.throughput) {
      throw Refusal(found.status == results::Status::skipped ? Refusal::Cause::skipped : Refusal::Cause::error, "",
                    found.reason);
    }
    // A benchmark may ask for repetitions of its own, or for their aggregates alone.
    results::Repetition repetition = found.repetitions.empty() ? results::Repetition{} : found.repetitions.front();
    repetition.throughput = found.throughput->median;
    repetition.seconds = static_cast<double>(repetition.operations) / repetition.throughput;
    repetition.counters = found.counters;
    return {repetition};
  }

  BenchmarkProgram program_;
  std::vector<std::string> order_;
  std::map<std::string, Benchmark> benchmarks_;
  bool names_its_release_ = false;
};

}  // namespace

std::unique_ptr<GateSide> benchmark_side(const std::string& label, const std::string& file, const std::string& filter,
                                         engine::Nanoseconds timeout) {
  std::error_code absent;
  const std::filesystem::path path = std::filesystem::absolute(file, absent);
  if (path.extension() == ".so" || !is_regular_file(path, absent) || ::access(path.c_str(), X_OK) != 0 ||
      !with_place(label, [&] { return BenchmarkProgram::is_one(path); })) {
    return nullptr;
  }
  return std::make_unique<BenchmarkSide>(label, path, filter, timeout);
}

}  // namespace stressprim::runner
