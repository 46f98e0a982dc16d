// The design of XLA's BackendConfigWrapper: one reader-writer lock over both forms, and never two locks at once.
// Mended: text is used before the lock is released, in equality too, and `apply` checks the type.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <utility>

#include <stressprim/scenarios/lazy_config/box.hpp>

namespace stressprim::lazy_config {

class Reference {
 public:
  static constexpr bool checks_type = true;
  static constexpr bool keeps_opaque = true;

  explicit Reference(std::string text) : forms_{std::move(text), nullptr} {}

  template <class T>
  Reference(std::in_place_t /*tag*/, T value) : forms_{{}, std::make_unique<BoxOf<T>>(std::move(value))} {}

  void read_text(auto visit) {
    const std::lock_guard lock(mutex_);
    visit(std::string_view(locked_text()));
  }

  template <class T>
  bool read(auto visit) {
    const std::optional<T> value = copy_value<T>();
    if (value) visit(*value);
    return value.has_value();
  }

  template <class T>
  bool apply(auto change) {
    const std::lock_guard lock(mutex_);
    T* value = locked_value_to_change<T>();
    if (value == nullptr) return false;
    forms_.text.clear();
    return change(*value);
  }

  bool empty() {
    const std::lock_guard lock(mutex_);
    return !forms_.value && forms_.text.empty();
  }

  bool equals(Reference& other) {
    if (&other == this) return true;
    // The design copies nothing, so the copy at least needs no allocation for a config of any real size.
    std::array<char, 4096> near;
    std::string far;
    std::string_view theirs;
    other.read_text([&](std::string_view text) {
      theirs =
          text.size() <= near.size() ? std::string_view(near.data(), text.copy(near.data(), text.size())) : far = text;
    });
    const std::lock_guard lock(mutex_);
    return locked_text() == theirs;
  }

  void copy_from(Reference& other) {
    if (&other != this) exchange(other.copy_forms());
  }

  void move_from(Reference& other) {
    if (&other != this) exchange(other.exchange({}));
  }

 protected:
  struct Forms {
    std::string text;
    std::unique_ptr<Box> value;
  };

  const std::string& locked_text() {
    if (forms_.value && forms_.text.empty()) forms_.text = forms_.value->print();
    return forms_.text;
  }

  template <class T>
  T* locked_value_to_change() {
    if (!forms_.value && !forms_.text.empty()) forms_.value = parse_or_keep_box<T>(forms_.text);
    return forms_.value ? unbox<T>(*forms_.value) : nullptr;
  }

  std::shared_mutex mutex_;
  Forms forms_;

 private:
  template <class T>
  std::optional<T> copy_value() {
    if (const std::shared_lock lock(mutex_); forms_.value) return locked_copy<T>();
    const std::lock_guard lock(mutex_);
    if (!forms_.value) {
      if (forms_.text.empty()) return T();
      forms_.value = parse_box<T>(forms_.text);
    }
    return forms_.value ? locked_copy<T>() : std::nullopt;
  }

  template <class T>
  std::optional<T> locked_copy() {
    const T* value = unbox<T>(*forms_.value);
    return value != nullptr ? std::optional<T>(*value) : std::nullopt;
  }

  Forms copy_forms() {
    const std::lock_guard lock(mutex_);
    return {forms_.text, forms_.value ? forms_.value->clone() : nullptr};
  }

  Forms exchange(Forms forms) {
    const std::lock_guard lock(mutex_);
    return std::exchange(forms_, std::move(forms));
  }
};

}  // namespace stressprim::lazy_config
