#include <algorithm>
#include <utility>

#include <stressprim/scenarios/engine/latency_sieve.hpp>

namespace stressprim::engine {
namespace {

// Bounds the memory while another worker is in a long operation. Later pieces are joined to the last.
constexpr std::size_t most_held = 64;

void move_latencies(Latencies& sum, Latencies& more) {
  merge_latencies(sum, more);
  for (results::Histogram& histogram : more) histogram.clear();
}

}  // namespace

void merge_latencies(Latencies& sum, const Latencies& more) {
  sum.resize(std::max(sum.size(), more.size()));
  for (std::size_t kind = 0; kind < more.size(); ++kind) sum[kind].merge(more[kind]);
}

void LatencySieve::hold(Span span, Latencies& recorded) {
  if (held_.size() == most_held) {
    held_.back().span.end = span.end;
    move_latencies(held_.back().latencies, recorded);
    return;
  }
  if (spares_.empty()) spares_.emplace_back(recorded.size());
  held_.push_back({span, std::exchange(recorded, std::move(spares_.back()))});
  spares_.pop_back();
}

void LatencySieve::settle(const Disturbances& disturbances) {
  const Nanoseconds known_until = disturbances.known_until();
  for (; !held_.empty() && held_.front().span.end <= known_until; held_.pop_front()) {
    Held& oldest = held_.front();
    const Nanoseconds spoiled = disturbances.overlap(oldest.span);
    const bool long_by_itself = oldest.span.length() - spoiled > 2 * piece_length;
    move_latencies(spoiled == 0 ? undisturbed_ : long_by_itself ? grazed_ : disturbed_, oldest.latencies);
    spares_.push_back(std::move(oldest.latencies));
  }
}

}  // namespace stressprim::engine
