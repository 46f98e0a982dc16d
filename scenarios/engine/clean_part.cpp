#include <algorithm>

#include <stressprim/scenarios/engine/clean_part.hpp>

namespace stressprim::engine {
namespace {

// The fraction of `span` that `part` is.
double fraction_of(Span span, Nanoseconds part) {
  return span.length() == 0 ? 0 : static_cast<double>(part) / static_cast<double>(span.length());
}

// Finds the pieces that are much longer than their worker's others, for a reason that is no worker's loss. Where all
// pieces are long, none is more likely to be hit than another, and none is a stall.
class StallFinder {
 public:
  explicit StallFinder(const std::vector<std::span<const Piece>>& workers) {
    for (const std::span<const Piece> pieces : workers) {
      std::vector<Nanoseconds> lengths;
      for (const Piece& piece : pieces) {
        // The scrap that ends a pass says nothing of the usual length.
        if (piece.span.length() > piece_length / 2) lengths.push_back(piece.span.length() - piece.loss.total());
        if (piece.loss.total() > 0) with_loss_.push_back(&piece);
      }
      std::sort(lengths.begin(), lengths.end());
      const Nanoseconds usual = lengths.empty() ? 0 : lengths[(lengths.size() - 1) / 2];
      longest_usual_.push_back(2 * std::max(usual, piece_length));
    }
  }

  [[nodiscard]] bool is_stall(std::size_t worker, Span span) const {
    const Nanoseconds excess = span.length() - longest_usual_[worker];
    return excess > 0 && excess > lost_during(span);
  }

  // By all workers together.
  [[nodiscard]] Nanoseconds lost_during(Span span) const {
    double lost = 0;
    for (const Piece* piece : with_loss_) {
      lost +=
          static_cast<double>(piece->loss.total()) * fraction_of(piece->lost_in, piece->lost_in.within(span).length());
    }
    return static_cast<Nanoseconds>(lost);
  }

 private:
  std::vector<Nanoseconds> longest_usual_;
  std::vector<const Piece*> with_loss_;
};

}  // namespace

CleanPart find_clean_part(const std::vector<std::span<const Piece>>& workers, Span window) {
  const StallFinder finder(workers);
  CleanPart clean;
  Spans spoiled;
  Spans stalls;
  std::vector<Span> own_losses;
  std::vector<const Piece*> usual;
  for (std::size_t worker = 0; worker < workers.size(); ++worker) {
    for (const Piece& piece : workers[worker]) {
      clean.loss += piece.loss;
      spoiled.add(piece.spoiled.within(window));
      if (!finder.is_stall(worker, piece.span)) {
        usual.push_back(&piece);
        continue;
      }
      const Span stall = piece.span.within(window);
      const double share = fraction_of(piece.span, stall.length());
      const auto lost = static_cast<Nanoseconds>(share * static_cast<double>(piece.loss.total()));
      stalls.add(stall);
      own_losses.push_back(Span{stall.end - lost, stall.end}.within(stall));
      clean.operations += share * static_cast<double>(piece.operations);
      const Nanoseconds lost_meanwhile = finder.lost_during(stall);
      clean.has_stalls = true;
      clean.lost_in_stalls += lost_meanwhile;
      clean.worst_hit_stall = std::max(clean.worst_hit_stall, fraction_of(stall, lost_meanwhile));
    }
  }

  Spans dropped = spoiled.without(stalls);
  for (const Span lost : own_losses) dropped.add(lost);
  clean.dropped = dropped.length();
  clean.kept = window.length() - clean.dropped;

  const auto kept_share = [&](const Piece& piece) {
    const Span inside = piece.span.within(window);
    return fraction_of(piece.span, inside.length() - dropped.overlap(inside));
  };
  for (const Piece* piece : usual) clean.operations += kept_share(*piece) * static_cast<double>(piece->operations);
  for (const Piece& piece : workers.front()) {
    clean.seconds += kept_share(piece) * static_cast<double>(piece.span.length() - piece.paused) * 1e-9;
  }
  return clean;
}

}  // namespace stressprim::engine
