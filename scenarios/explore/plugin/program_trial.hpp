// Runs a generated program on a fresh subject, records its history and judges it.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include <stressprim/scenarios/check/detail/subject.hpp>
#include <stressprim/scenarios/check/linearizability.hpp>
#include <stressprim/scenarios/engine/catalog.hpp>
#include <stressprim/scenarios/explore/executor.hpp>
#include <stressprim/scenarios/explore/graph/call_orders.hpp>
#include <stressprim/scenarios/explore/runtime/runtime.hpp>

namespace stressprim::explore {

class ProgramTrial final : public Executor, private Trial, private check::Host {
 public:
  using Counters = std::map<std::string, std::uint64_t, std::less<>>;

  // The implementation is the twin's. The contract is not, since it runs between schedules.
  ProgramTrial(const check::Contract& contract, const engine::Registered<engine::Implementation>& implementation,
               symbols::Symbols& symbols)
      : contract_(contract),
        factory_(*implementation.subject),
        module_(*implementation.module),
        symbols_(symbols),
        checker_(contract) {}

  // On the runtime's driver. The outcome and the history last until the next call. The tag of a call in the trace is
  // its index in the history.
  Outcome& perform(const check::Program& program, const Plan& plan) override;
  [[nodiscard]] bool is_whole_program() const override { return false; }
  [[nodiscard]] bool claims_lock_freedom() const override { return is_lock_free_; }
  Coverage& coverage() override { return runtime_.execution.novelty().coverage(); }
  symbols::Symbols& symbols() override { return symbols_; }
  [[nodiscard]] std::optional<std::uint64_t> place_of(std::uintptr_t pc) const override;

  [[nodiscard]] const check::Contract& contract() const { return contract_; }
  [[nodiscard]] const check::SubjectFactory& factory() const { return factory_; }
  [[nodiscard]] const check::History& history() const { return history_; }
  // For a history that was judged a wrong result.
  [[nodiscard]] check::Counterexample explain() { return checker_.explain(history_); }

  // Sums over all schedules so far: what the subject covered, and how histories were judged.
  [[nodiscard]] const Counters& counters() const { return counters_; }
  [[nodiscard]] std::uint64_t checked_histories() const { return checked_; }
  [[nodiscard]] std::uint64_t undecided_histories() const { return undecided_; }
  // The most threads that made calls side by side in a history that was checked.
  [[nodiscard]] int most_callers() const { return most_callers_; }
  // In any schedule so far.
  [[nodiscard]] bool has_synchronised() const { return has_synchronised_; }
  [[nodiscard]] bool could_suspend() const { return could_suspend_; }

 private:
  [[nodiscard]] std::size_t threads() const override { return program_.threads.size(); }
  void set_up() override;
  void warm_up(std::size_t thread) override;
  void run(std::size_t thread) override;
  void tear_down() override;
  void save_set_up() override;
  bool restore_set_up() override;

  void begin(const check::Call& call) noexcept override;
  void end(const check::Result& result) noexcept override;
  void fail(std::string_view kind, std::string_view message) noexcept override;
  void pause() noexcept override;
  void outlast_others() noexcept override;
  void cover(std::string_view counter, std::uint64_t amount) noexcept override;
  int fail_allocation(int nth) noexcept override;
  std::uint64_t born() noexcept override;
  void died(std::uint64_t tag) noexcept override;
  void* allocate(std::size_t size) override;
  void step_on(std::uint64_t shared) noexcept override;

  void make_calls(const std::vector<check::Call>& calls, std::size_t thread);
  void watch_past();
  void end_calls();
  void replace_object(std::size_t thread);
  void judge(Outcome& outcome);
  check::Verdict judge_every_timing(std::vector<Stamp>& wrong_order);
  void allow_suspension();
  // Null on a thread that the object has started.
  std::vector<std::uint32_t>* open_calls();

  Runtime& runtime_ = Runtime::instance();
  const check::Contract& contract_;
  const check::SubjectFactory& factory_;
  const engine::Module& module_;
  symbols::Symbols& symbols_;
  check::Checker checker_;
  bool is_lock_free_ = contract_.claims_lock_freedom();
  check::Program program_;  // a subject that is put back may refer to it
  bool wants_thresholds_ = false;
  bool is_warming_up_ = false;         // calls are then not recorded
  check::Subject* subject_ = nullptr;  // not destroyed when a schedule is dropped
  check::History history_;
  std::array<std::vector<std::uint32_t>, main_actor + 1> open_calls_;
  std::uint64_t stamp_ = 0;
  std::int64_t values_alive_ = 0;
  std::size_t threads_calling_ = 0;
  std::array<Stamp, max_threads> ends_of_calls_{};  // in an exhaustive search
  struct {
    check::Subject* subject = nullptr;  // null if it is not of this program
    std::vector<check::Event> events;
    std::uint64_t stamp = 0;
    std::int64_t values_alive = 0;
  } after_set_up_;
  CallOrders call_orders_;
  std::unordered_set<std::uint64_t> good_timings_;  // of this program, by a hash of the results and of what overlaps
  ActorSet callers_;
  int most_callers_ = 0;
  bool has_synchronised_ = false;
  bool could_suspend_ = false;
  Counters counters_;
  std::uint64_t checked_ = 0;
  std::uint64_t undecided_ = 0;
};

}  // namespace stressprim::explore
