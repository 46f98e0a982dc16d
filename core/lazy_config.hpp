// LazyConfig: a config that is held as text, as a typed value or as both, and converted when first needed.
//
// Use it where many threads read a config that seldom changes, and many configs are never parsed at all. Where a value
// is large and changes often, a mutex is better: each change here copies it.
//
// Design. One atomic pointer leads to an immutable version. A read follows it under an epoch guard; a change builds
// another version and swaps it in, and the old one is destroyed once no reader can be in it. Changes take turns under a
// mutex that readers never touch. Copies share a version, which no caller can tell from a deep copy.
//
// Costs. Reading a cached form takes no lock and writes no shared line. Threads that find a form missing each compute
// it, and one result is kept. `apply` copies the value. Fewer than 64 old versions wait to be destroyed, besides those
// that a slow visitor held back. Readers destroy nothing, so those go with the next batch of changes.
//
//   Holds         read_text          read<T>                   apply<T>
//   nothing       ""                 T(), and stays empty      ErrorCode::empty
//   text          the text verbatim  parses; fixes the type    parses, or keeps it as opaque; changes; drops the text
//   a T           prints once        the value                 changes; drops the text
//   another type  prints once        ErrorCode::wrong_type     ErrorCode::wrong_type
//
// Any thread may call anything at any time, except the destructor. A call that returns an error or throws has changed
// nothing. Visitors, functions, codecs and the destructors of values may all use the config again. While `apply`
// copies or parses its value it is already under way, so a second `apply` from that code is ErrorCode::recursive.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <stressprim/core/detail/config_access.hpp>
#include <stressprim/core/detail/config_cell.hpp>
#include <stressprim/core/detail/config_json.hpp>
#include <stressprim/core/detail/config_version.hpp>
#include <stressprim/core/error.hpp>

namespace stressprim {

// How a T becomes text and back. Specialise it for a type that nlohmann-json does not convert, with
//
//   static Expected<T> parse(std::string_view text);
//   static Expected<std::string> print(const T& value);
//   static bool keep_opaque(T& value, std::string_view text);   // optional: stores text that does not parse
template <class T>
struct ConfigCodec : JsonCodec<T> {};

class LazyConfig {
 public:
  LazyConfig() : cell_(nullptr) {}

  // Validates nothing. Empty text is no text.
  explicit LazyConfig(std::string text)
      : cell_(detail::ConfigRef(text.empty() ? nullptr : new detail::TextVersion(std::move(text)))) {}

  // Fixes the type.
  template <class T>
    requires(!std::is_abstract_v<T>)
  [[nodiscard]] static LazyConfig of(T value) {
    return LazyConfig(detail::ConfigRef(new detail::ValueVersion<T>(std::move(value))));
  }

  // The same with a copy of a protobuf `Message&`.
  template <detail::HasRunTimeConfigType Base, class Type = detail::RunTimeConfigType<Base>>
    requires std::is_abstract_v<Base>
  [[nodiscard]] static LazyConfig of(const Base& value) {
    return LazyConfig(detail::ConfigRef(new typename Type::Version(Type::copy(value))));
  }

  // Copying and moving act on the source at one moment and on the target at a later one, and never hold two locks.
  // A moved-from config is empty, unless it was moved to itself.
  LazyConfig(const LazyConfig& other) : cell_(other.cell_.pin()) {}
  LazyConfig(LazyConfig&& other) : cell_(Writer(other.cell_).exchange(nullptr)) {}

  LazyConfig& operator=(const LazyConfig& other) {
    if (this == &other) return *this;
    detail::ConfigRef version = other.cell_.pin();
    if (version.get() != cell_.address()) Writer(cell_).exchange(std::move(version));
    return *this;
  }

  LazyConfig& operator=(LazyConfig&& other) {
    if (this == &other) return *this;
    Writer source(other.cell_);
    Writer target(cell_);
    target.exchange(source.exchange(nullptr));
    return *this;
  }

  [[nodiscard]] bool empty() const noexcept { return cell_.address() == nullptr; }

  // Returns `visit(std::string_view)` as an Expected, or the codec's error. The view lasts until `visit` returns.
  template <class Visit>
  [[nodiscard, gnu::always_inline]] detail::ConfigResult<Visit, std::string_view> read_text(Visit&& visit) const {
    {
      detail::ReadGuard guard = cell_.guard();
      const detail::ConfigVersion* version = cell_.current(guard);
      const std::string_view text =
          __builtin_expect(version != nullptr, true) ? version->cached_view() : std::string_view();
      if (__builtin_expect(text.data() != nullptr, true)) {
        return detail::call_on_config(visit, std::string_view(text), std::move(guard));
      }
    }
    Expected<detail::PinnedText> pinned = detail::pin_text(cell_);
    if (!pinned) return tl::unexpected(std::move(pinned.error()));
    return detail::call_on_config(visit, std::string_view(pinned->text));
  }

  // Returns `visit(const T&)` as an Expected, or an error, which is not cached. The value lasts until `visit` returns.
  template <class T, class Visit>
  [[nodiscard, gnu::always_inline]] detail::ConfigResult<Visit, const T&> read(Visit&& visit) const {
    return read_as(detail::StaticConfigType<T>(), visit);
  }

  // A copy of the text.
  [[nodiscard]] Expected<std::string> text() const {
    return read_text([](std::string_view text) { return std::string(text); });
  }

  // The value as it is now, for a caller who keeps it. It may outlive the config.
  template <class T>
  [[nodiscard]] Expected<std::shared_ptr<const T>> get() const {
    return detail::pin_value(cell_, detail::StaticConfigType<T>()).map([](detail::ConfigRef version) {
      const T* value = version->value_as<T>();
      return std::shared_ptr<const T>(std::shared_ptr<const void>(std::move(version)), value);
    });
  }

  // Runs `change(T&)` on a copy of the value, at most once, and publishes the copy unless that returns an error in an
  // Expected or throws. Returns its result as an Expected. Other changes wait meanwhile; readers, `change` included,
  // see the old value. If `change` changes this config by other means, the error is ErrorCode::recursive. A type that
  // cannot be copied is copied through its text.
  template <class T, class Change>
  [[nodiscard]] detail::ConfigResult<Change, T&> apply(Change&& change) {
    return detail::apply_to_config(cell_, detail::StaticConfigType<T>(), change);
  }

  // For protobuf messages, each of these takes its type from an object at run time, and hands out a `Message&`.
  template <detail::HasRunTimeConfigType Like, class Visit, class Type = detail::RunTimeConfigType<Like>>
  [[nodiscard]] detail::ConfigResult<Visit, const typename Type::Value&> read(const Like& like, Visit&& visit) const {
    return read_as(Type{like}, visit);
  }

  template <detail::HasRunTimeConfigType Like, class Change, class Type = detail::RunTimeConfigType<Like>>
  [[nodiscard]] detail::ConfigResult<Change, typename Type::Value&> apply(const Like& like, Change&& change) {
    return detail::apply_to_config(cell_, Type{like}, change);
  }

  // Copies the value, as `read` would give it, into `target`. After an error that is as it was.
  template <class T>
  [[nodiscard]] Expected<void> fill(T& target) const {
    if constexpr (std::is_abstract_v<T>) {
      return read(target, [&](const auto& value) { detail::RunTimeConfigType<T>::assign(target, value); });
    } else {
      return read<T>([&](const T& value) { target = value; });
    }
  }

  // Compares the texts, each as it was at some moment of the call. A value that cannot be printed equals only its own
  // unchanged copies.
  friend bool operator==(const LazyConfig& left, const LazyConfig& right) {
    if (&left == &right) return true;
    {
      const detail::ReadGuard left_guard = left.cell_.guard();
      const detail::ReadGuard right_guard = right.cell_.guard();
      const detail::ConfigVersion* first = left.cell_.current(left_guard);
      const detail::ConfigVersion* second = right.cell_.current(right_guard);
      if (first == second) return true;
      const std::string* first_text = first != nullptr ? first->cached_text() : nullptr;
      const std::string* second_text = second != nullptr ? second->cached_text() : nullptr;
      if (first_text != nullptr && second_text != nullptr) return *first_text == *second_text;
    }
    const auto first = detail::pin_text(left.cell_);
    const auto second = detail::pin_text(right.cell_);
    return first && second && first->text == second->text;
  }

 private:
  using Writer = detail::ConfigCell::Writer;

  explicit LazyConfig(detail::ConfigRef version) : cell_(std::move(version)) {}

  template <class Type, class Visit>
  [[gnu::always_inline]] detail::ConfigResult<Visit, const typename Type::Value&> read_as(Type type,
                                                                                          Visit& visit) const {
    {
      detail::ReadGuard guard = cell_.guard();
      const detail::ConfigVersion* version = cell_.current(guard);
      const auto* value = __builtin_expect(version != nullptr, true) ? type.value_in(*version) : nullptr;
      if (__builtin_expect(value != nullptr, true)) {
        return detail::call_on_config(visit, *value, std::move(guard));
      }
    }
    Expected<detail::ConfigRef> pinned = detail::pin_value(cell_, type);
    if (!pinned) return tl::unexpected(std::move(pinned.error()));
    return detail::call_on_config(visit, *type.value_in(**pinned));
  }

  detail::ConfigCell cell_;
};

// The text that a config made from `value` would give.
template <class T>
[[nodiscard]] Expected<std::string> config_text(const T& value) {
  return ConfigCodec<T>::print(value);
}

// A deep copy; null gives null. It can fail only for a type that has to be copied through its text.
template <class T>
[[nodiscard]] Expected<std::unique_ptr<T>> clone_config_value(const T* value) {
  if (value == nullptr) return std::unique_ptr<T>();
  if constexpr (std::is_abstract_v<T>) {
    return detail::RunTimeConfigType<T>::copy(*value);
  } else {
    return detail::StaticConfigType<T>::copy(*value).map([](T&& copy) { return std::make_unique<T>(std::move(copy)); });
  }
}

}  // namespace stressprim
