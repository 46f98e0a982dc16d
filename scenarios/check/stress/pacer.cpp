#include <thread>

#include <sys/prctl.h>

#include <stressprim/scenarios/check/stress/pacer.hpp>
#include <stressprim/scenarios/engine/detail/probe.hpp>

namespace stressprim::check {
namespace {

using namespace std::chrono_literals;

bool all_arrived(const Round& round) {
  return round.arrived.load(std::memory_order_relaxed) == round.program.threads.size();
}

// Up to about two microseconds, with every order of magnitude as likely.
void delay(engine::Random& random) {
  constexpr std::uint64_t scales = 8;
  constexpr std::uint64_t least_ns = 16;
  const auto time = static_cast<engine::Nanoseconds>(random.below(least_ns << random.below(scales)));
  if (time >= static_cast<engine::Nanoseconds>(least_ns)) engine::burn(time);
}

}  // namespace

void Pacer::begin_batch(Style style, engine::Random random) {
  style_ = style;
  random_ = random;
  ::prctl(PR_SET_TIMERSLACK, 1UL);  // or the shortest sleep takes 50 microseconds
}

void Pacer::meet(Round& round) {
  constexpr auto longest_spin = 10us;
  round.arrived.fetch_add(1, std::memory_order_relaxed);
  if (!style_.crowded) {
    const auto until = Clock::now() + longest_spin;
    while (!all_arrived(round) && Clock::now() < until) {
    }
  }
  for (std::size_t tries = round.program.threads.size(); tries > 0 && !all_arrived(round); --tries) give_way();
  delay(random_);
}

void Pacer::pause(const Round& round) {
  constexpr double long_pauses = 1.0 / 16;
  if (round.finished.load(std::memory_order_relaxed) + 1 >= round.program.threads.size()) return;
  if (style_.crowded || !all_arrived(round) || random_.chance(long_pauses)) give_way();
  delay(random_);
}

void Pacer::jitter(const Round& round) {
  constexpr double pauses = 1.0 / 8;
  if (style_.jittery && random_.chance(pauses)) pause(round);
}

// A yield is the cheapest way, but on a busy machine it hands a whole time slice to another process. A thread that
// sleeps gets its CPU back at once.
void Pacer::give_way() {
  constexpr auto costly_yield = 500us;
  constexpr auto sleeping_spell = 100ms;
  constexpr auto nap = 5us;
  const auto start = Clock::now();
  if (start < no_yield_before_) return std::this_thread::sleep_for(nap);
  std::this_thread::yield();
  if (const auto end = Clock::now(); end - start > costly_yield) no_yield_before_ = end + sleeping_spell;
}

}  // namespace stressprim::check
