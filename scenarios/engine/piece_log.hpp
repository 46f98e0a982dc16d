// One worker's pass as a series of short pieces, each with what the worker did and the time that it lost.
//
// A piece ends at the first batch, or round, that ends after the next multiple of `piece_length`. So it never divides
// an operation, and the pieces of all workers nearly coincide.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <stressprim/scenarios/engine/latency_sieve.hpp>
#include <stressprim/scenarios/engine/loss_gauge.hpp>

namespace stressprim::engine {

struct Piece {
  Span span;
  Nanoseconds paused = 0;  // between rounds, with the clock stopped
  std::uint64_t operations = 0;
  Loss loss;
  Span lost_in;  // differs from `span` if the worker saw a round's release late
  Span spoiled;  // for all workers: by this loss, or by the backlog of an earlier one. Usually empty
};

class PieceLog {
 public:
  // Where a worker stands at the end of a piece. Figures are sums since the start.
  struct Mark {
    Nanoseconds time = 0;
    std::uint64_t operations = 0;
    Nanoseconds paused = 0;
    bool behind = false;  // work is waiting for it
  };

  struct Role {
    bool in_rounds = false;
    bool serving = false;  // its work piles up while it does not run: a follower, or a worker with a timetable
  };

  // Made by the worker, before the measured time.
  PieceLog(const Clock& clock, Disturbances& disturbances, std::span<const pthread_t> workers, std::size_t worker,
           Role role);

  void start(Nanoseconds origin);
  [[nodiscard]] bool is_due(Nanoseconds time) const { return time >= next_cut_; }
  // Ends a piece, and takes its latencies.
  void cut(Mark mark, Latencies& recorded);
  // Tells the other workers that no more will come.
  void stop();

  // Once all workers have stopped.
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  const LatencySieve& latencies();

 private:
  [[nodiscard]] Nanoseconds cut_after(Nanoseconds time) const;
  bool clears_backlog(const Piece& piece, bool behind);

  const Clock& clock_;
  Disturbances& disturbances_;
  const std::size_t worker_;
  const Role role_;
  LossGauge gauge_;
  LatencySieve sieve_;
  std::vector<Piece> pieces_;
  Mark last_;
  Nanoseconds next_cut_ = 0;
  bool catching_up_ = false;
  Nanoseconds catch_up_time_ = 0;  // what is left of it, for a worker that is not known to keep up
  std::size_t usual_pieces_ = 0;
  std::size_t usual_pieces_behind_ = 0;
};

}  // namespace stressprim::engine
