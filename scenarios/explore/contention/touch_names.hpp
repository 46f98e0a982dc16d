// Names the object, the field and the source line of an access.
#pragma once

#include <string>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/explore/simulation/profile.hpp>
#include <stressprim/scenarios/symbols/symbols.hpp>

namespace stressprim::explore {

struct NamedTouch {
  // Equal for one place and one kind of object.
  [[nodiscard]] std::string key() const;
  // "stats.hits", or "offset 8 of the object under test".
  [[nodiscard]] std::string title() const;
  // "queue.hpp:12"
  [[nodiscard]] std::string source() const;

  Touch touch;
  std::string object;
  bool is_global = false;
  std::uintptr_t start = 0;  // of the object or, where that is not known, of the line
  results::Place place;
};

class TouchNames {
 public:
  TouchNames(const Trace& trace, symbols::Symbols& symbols) : trace_(trace), symbols_(symbols) {}

  NamedTouch operator()(const Touch& touch);
  // This is slower.
  NamedTouch with_field(NamedTouch named);

 private:
  const Trace& trace_;
  symbols::Symbols& symbols_;
};

}  // namespace stressprim::explore
