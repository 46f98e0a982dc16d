// A lazy config made from a peer that publishes one pointer: readers see an immutable snapshot, and writers, one at a
// time, publish another. `Cell` has `visit(fn)`, which calls fn(const Snapshot&), and `publish(Snapshot)`.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <stressprim/scenarios/lazy_config/box.hpp>

namespace stressprim::lazy_config {

struct Snapshot {
  std::string text;
  std::shared_ptr<Box> value;

  [[nodiscard]] bool lacks_text() const { return text.empty() && value; }
  [[nodiscard]] bool lacks_value() const { return !value && !text.empty(); }
};

template <class Cell>
class CopyOnWrite {
 public:
  static constexpr bool checks_type = true;
  static constexpr bool keeps_opaque = true;
  static constexpr bool rolls_back = true;

  explicit CopyOnWrite(std::string text) : cell_(Snapshot{std::move(text), nullptr}) {}

  template <class T>
  CopyOnWrite(std::in_place_t /*tag*/, T value) : cell_(Snapshot{{}, std::make_shared<BoxOf<T>>(std::move(value))}) {}

  [[gnu::always_inline]] void read_text(auto visit) {
    const auto attempt = [&](const Snapshot& now) __attribute__((always_inline)) {
      if (now.lacks_text()) [[unlikely]]
        return false;
      visit(std::string_view(now.text));
      return true;
    };
    while (!cell_.visit(attempt)) add_text();
  }

  template <class T>
  [[gnu::always_inline]] bool read(auto visit) {
    bool right_type = true;
    const auto attempt = [&](const Snapshot& now) __attribute__((always_inline)) {
      if (now.lacks_value()) [[unlikely]]
        return false;
      if (!now.value) {
        visit(T());
      } else if (const T* value = unbox<T>(*now.value)) {
        visit(*value);
      } else {
        right_type = false;
      }
      return true;
    };
    // Parsing fixes the type, so the value that was parsed is the one to visit, even if it is no longer current.
    if (!cell_.visit(attempt) && !attempt(with_value<T>())) [[unlikely]]
      return false;
    return right_type;
  }

  template <class T>
  bool apply(auto change) {
    const std::lock_guard lock(writer_);
    std::shared_ptr<Box> draft = cell_.visit([](const Snapshot& now) {
      return now.value ? now.value->clone() : now.text.empty() ? nullptr : parse_or_keep_box<T>(now.text);
    });
    T* value = draft ? unbox<T>(*draft) : nullptr;
    if (value == nullptr || !change(*value)) return false;
    cell_.publish({{}, std::move(draft)});
    return true;
  }

  bool empty() {
    return cell_.visit([](const Snapshot& now) { return now.text.empty() && !now.value; });
  }

  bool equals(CopyOnWrite& other) {
    if (&other == this) return true;
    bool equal = false;
    const auto attempt = [&](const Snapshot& mine) {
      return other.cell_.visit([&](const Snapshot& theirs) {
        equal = mine.text == theirs.text;
        return !mine.lacks_text() && !theirs.lacks_text();
      });
    };
    while (!cell_.visit(attempt)) {
      add_text();
      other.add_text();
    }
    return equal;
  }

  void copy_from(CopyOnWrite& other) {
    if (&other != this) assign(other.snapshot());
  }

  void move_from(CopyOnWrite& other) {
    if (&other != this) assign(other.take());
  }

 private:
  Snapshot snapshot() {
    return cell_.visit([](const Snapshot& now) { return now; });
  }

  void assign(Snapshot next) {
    const std::lock_guard lock(writer_);
    cell_.publish(std::move(next));
  }

  Snapshot take() {
    const std::lock_guard lock(writer_);
    Snapshot taken = snapshot();
    cell_.publish({});
    return taken;
  }

  [[gnu::noinline]] void add_text() {
    const std::lock_guard lock(writer_);
    const auto value = cell_.visit([](const Snapshot& now) { return now.lacks_text() ? now.value : nullptr; });
    if (value) cell_.publish({value->print(), value});
  }

  // Still lacks the value if the text does not parse.
  template <class T>
  [[gnu::noinline]] Snapshot with_value() {
    const std::lock_guard lock(writer_);
    Snapshot now = snapshot();
    if (!now.lacks_value()) return now;
    now.value = parse_box<T>(now.text);
    if (now.value) cell_.publish(now);
    return now;
  }

  Cell cell_;
  std::mutex writer_;
};

}  // namespace stressprim::lazy_config
