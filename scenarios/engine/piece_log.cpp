#include <limits>

#include <stressprim/scenarios/engine/piece_log.hpp>

namespace stressprim::engine {
namespace {

// What a worker had in hand when it lost its CPU reaches the others within this time.
constexpr Nanoseconds aftermath = 200'000;

// Enough to tell whether a worker usually keeps up.
constexpr std::size_t telling_pieces = 4;

}  // namespace

PieceLog::PieceLog(const Clock& clock, Disturbances& disturbances, std::span<const pthread_t> workers,
                   std::size_t worker, Role role)
    : clock_(clock), disturbances_(disturbances), worker_(worker), role_(role), gauge_(clock, workers) {
  constexpr std::size_t usual_pass = 256;
  pieces_.reserve(usual_pass);
}

void PieceLog::start(Nanoseconds origin) {
  last_.time = origin;
  next_cut_ = origin + piece_length;
  gauge_.start(origin);
}

void PieceLog::cut(Mark mark, Latencies& recorded) {
  // In rounds, all workers cut at the same release, which this one may have seen late.
  const bool in_rounds = role_.in_rounds;
  const LossGauge::Reading reading = gauge_.read(in_rounds ? clock_.now() : mark.time);
  if (!in_rounds) mark.time = reading.span.end;

  Piece piece{.span = {last_.time, mark.time},
              .paused = mark.paused - last_.paused,
              .operations = mark.operations - last_.operations,
              .loss = reading.loss,
              .lost_in = reading.span};
  if (role_.serving && clears_backlog(piece, mark.behind)) piece.spoiled = piece.span;
  if (piece.loss.total() > 0) {
    piece.spoiled = piece.span;
    // The others' pieces are not uniform around the end of a loss, so none of them is kept in part.
    if (!in_rounds) piece.spoiled.end = cut_after(mark.time + aftermath);
    if (reading.span.end > mark.time + aftermath) piece.spoiled.end = reading.span.end;
  }
  if (piece.spoiled.length() > 0) disturbances_.add(piece.spoiled);
  disturbances_.report(worker_, mark.time);
  pieces_.push_back(piece);
  last_ = mark;
  next_cut_ = cut_after(mark.time);

  if (recorded.empty()) return;
  sieve_.hold(piece.span, recorded);
  sieve_.settle(disturbances_);
}

Nanoseconds PieceLog::cut_after(Nanoseconds time) const {
  return is_due(time) ? next_cut_ + ((time - next_cut_) / piece_length + 1) * piece_length : next_cut_;
}

// After a loss, a worker that usually keeps up is faster than usual, and its latencies longer, until it has caught up.
// One that is always behind works as it always does.
bool PieceLog::clears_backlog(const Piece& piece, bool behind) {
  const bool known = usual_pieces_ >= telling_pieces;
  if (piece.loss.total() > 0) {
    catching_up_ = true;
    if (!known) catch_up_time_ += piece.loss.total();
    return false;
  }
  if (!catching_up_) {
    ++usual_pieces_;
    usual_pieces_behind_ += behind ? 1 : 0;
    catch_up_time_ = 0;
    return false;
  }
  catch_up_time_ -= piece.span.length();
  const bool keeps_up = known && usual_pieces_behind_ * telling_pieces <= usual_pieces_;
  catching_up_ = behind && (keeps_up || catch_up_time_ > 0);
  return true;
}

void PieceLog::stop() { disturbances_.report(worker_, std::numeric_limits<Nanoseconds>::max()); }

const LatencySieve& PieceLog::latencies() {
  sieve_.settle(disturbances_);
  return sieve_;
}

}  // namespace stressprim::engine
