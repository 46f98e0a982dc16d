#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include <stressprim/scenarios/engine/detail/random.hpp>
#include <stressprim/scenarios/explore/runtime/loops.hpp>

namespace stressprim::explore {
namespace {

// Whether each location that the events from `first` on wrote holds what their actor knew it to hold before.
bool leave_all_as_it_was(const Graph& graph, std::span<const Stamp> thread, std::uint32_t first) {
  for (auto write = thread.begin() + first; write != thread.end(); ++write) {
    if (graph[*write].kind != Event::write) continue;
    const auto is_on_it = [&](Stamp one) {
      return graph[one].is_access() && graph[one].location == graph[*write].location;
    };
    const auto writes_it = [&](Stamp one) { return is_on_it(one) && graph[one].kind == Event::write; };
    if (std::any_of(thread.begin() + first, write, writes_it)) continue;
    const auto before = std::find_if(std::reverse_iterator(write), thread.rend(), is_on_it);
    const Stamp last = *std::find_if(thread.rbegin(), thread.rend(), writes_it);
    if (before == thread.rend() || graph[*before].value != graph[last].value) return false;
  }
  return true;
}

// An update that changes nothing may take its value from another thread's, which does the same.
bool repeats(const Event& later, const Event& earlier) {
  if (later.kind != earlier.kind || later.value != earlier.value || later.variant != 0) return false;
  if (later.kind != Event::read) return later.kind == Event::fence;
  const std::optional<Word> written = later.written();
  return written ? *written == later.value : later.from == earlier.from;
}

}  // namespace

std::uint64_t hash_state(const std::byte* start, const std::byte* end) {
  constexpr std::ptrdiff_t most_bytes = 64 << 10;
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  if (start == nullptr || end < start || end - start > most_bytes) return 0;
  std::uint64_t sum = 0;
  for (std::uint64_t salt = 0, word = 0; start + sizeof word <= end; start += sizeof word) {
    std::memcpy(&word, start, sizeof word);
    const Word product = Word{word ^ (salt += odd)} * odd;
    sum += static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
  return sum;
}

void Loops::leave_trace(std::uint64_t trace) { traces_ = engine::mix(traces_ + trace) | 1; }

Loops::Step Loops::arrive(Step step) {
  step.traces = std::exchange(traces_, 0);
  return step;
}

void Loops::take(const Step& step) {
  if (steps_.size() == 2 * most_steps) steps_.erase(steps_.begin(), steps_.begin() + most_steps);
  steps_.push_back(step);
}

std::optional<std::uint32_t> Loops::vain_round(const Graph& graph, ActorId actor, const Step& now) const {
  const auto thread = graph.thread(actor);
  if (now.state == 0) return std::nullopt;
  for (const Step* later = &now; const Step& step : std::ranges::subrange(steps_.rbegin(), steps_.rend())) {
    if (std::exchange(later, &step)->traces != 0) break;
    const bool is_same = step.identity == now.identity && step.state == now.state;
    if (is_same && leave_all_as_it_was(graph, thread, step.index)) return step.index;
  }
  return std::nullopt;
}

std::uint32_t Loops::repeated_round(const Graph& graph, ActorId actor, const Step& now) const {
  const auto thread = graph.thread(actor);
  const std::size_t size = steps_.size();
  for (std::size_t period = 1; 2 * period <= std::min(size, most_steps); ++period) {
    const auto round = std::span(steps_).last(period);
    if (round.front().identity != now.identity || round.front().traces != now.traces) continue;
    const bool is_repeat = std::ranges::equal(
        round, std::span(steps_).subspan(size - 2 * period, period), [&](const Step& later, const Step& earlier) {
          return later.identity == earlier.identity &&
                 repeats(graph[thread[later.index]], graph[thread[earlier.index]]);
        });
    if (is_repeat) return static_cast<std::uint32_t>(period);
  }
  return 0;
}

}  // namespace stressprim::explore
