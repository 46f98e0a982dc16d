// What a LazyConfig holds at one moment. A version never changes, except to cache its text, so copies can share it.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include <stressprim/core/detail/type_identity.hpp>
#include <stressprim/core/error.hpp>

namespace stressprim {

template <class T>
struct ConfigCodec;

namespace detail {

// Specialised for classes whose exact type is known only at run time. It is then like `StaticConfigType`, and is made
// from an object of the type that it stands for.
template <class T>
struct RunTimeConfigType {};

template <class T>
concept HasRunTimeConfigType = requires { typename RunTimeConfigType<T>::Value; };

class ConfigVersion {
 public:
  struct Release {
    void operator()(const ConfigVersion* version) const noexcept {
      // Release and acquire: pairs with itself, so that every use comes before the destruction.
      if (version->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete version;
    }
  };
  using Ref = std::unique_ptr<const ConfigVersion, Release>;

  ConfigVersion(const ConfigVersion&) = delete;
  ConfigVersion& operator=(const ConfigVersion&) = delete;

  // Another reference. The caller has one, or a guard that keeps one alive.
  Ref share() const noexcept {
    references_.fetch_add(1, std::memory_order_relaxed);
    return Ref(this);
  }

  // Null until the value has been printed. Acquire: pairs with the release in `PrintableVersion::text`.
  const std::string* cached_text() const noexcept { return text_.load(std::memory_order_acquire); }

  // The same text, reached with one load fewer. Its data may still be null for a moment after `cached_text` is not.
  [[gnu::always_inline]] std::string_view cached_view() const noexcept {
    // Acquire: pairs with the release in `set_cached_view`.
    const char* const characters = characters_.load(std::memory_order_acquire);
    return __builtin_expect(characters != nullptr, true) ? std::string_view(characters, length_) : std::string_view();
  }

  virtual Expected<const std::string*> text() const { return cached_text(); }

  bool has_value() const noexcept { return type_ != nullptr; }

  // Null unless it holds a T.
  template <class T>
  const T* value_as() const noexcept {
    return is_type<T>(type_) ? static_cast<const T*>(value_) : nullptr;
  }

  // Null unless its value has this class as the `Value` of its `RunTimeConfigType`.
  virtual const void* value_as_base(const std::type_info& /*base*/) const noexcept { return nullptr; }

  // The version whose text this one's value was parsed from, if any.
  const ConfigVersion* source() const noexcept { return source_.get(); }

 protected:
  explicit ConfigVersion(const std::string* text) noexcept : text_(text) {}
  ConfigVersion(const std::type_info& type, const void* value, Ref source) noexcept
      : text_(source ? source->cached_text() : nullptr), type_(&type), value_(value), source_(std::move(source)) {
    if (source_) set_cached_view(*source_->cached_text());
  }
  virtual ~ConfigVersion() = default;

  // Called once, by the thread that set `text_`. Release: pairs with the acquire in `cached_view`.
  void set_cached_view(const std::string& text) const noexcept {
    length_ = text.size();
    characters_.store(text.data(), std::memory_order_release);
  }

  mutable std::atomic<const std::string*> text_;

 private:
  mutable std::atomic<const char*> characters_{nullptr};
  mutable std::size_t length_ = 0;
  const std::type_info* type_ = nullptr;
  const void* value_ = nullptr;
  Ref source_;
  mutable std::atomic<std::size_t> references_{1};
};

using ConfigRef = ConfigVersion::Ref;

// Supplied text that nobody has parsed.
class TextVersion final : public ConfigVersion {
 public:
  explicit TextVersion(std::string text) noexcept : ConfigVersion(&supplied_), supplied_(std::move(text)) {
    set_cached_view(supplied_);
  }

 private:
  const std::string supplied_;
};

// A value, with the text of its source or else, once asked for, its own.
class PrintableVersion : public ConfigVersion {
 public:
  // Threads that race here each print, and all use the first one's text: nobody waits.
  Expected<const std::string*> text() const final {
    const std::string* cached = cached_text();
    if (cached != nullptr) return cached;
    Expected<std::string> printed = print();
    if (!printed) return tl::unexpected(std::move(printed.error()));
    auto mine = std::make_unique<const std::string>(std::move(*printed));
    // Release: pairs with the acquire in `cached_text`, and with the one here of a thread that loses.
    if (!text_.compare_exchange_strong(cached, mine.get(), std::memory_order_release, std::memory_order_acquire)) {
      return cached;
    }
    set_cached_view(*mine);
    return mine.release();
  }

 protected:
  using ConfigVersion::ConfigVersion;

  ~PrintableVersion() override {
    if (source() == nullptr) delete text_.load(std::memory_order_relaxed);
  }

  virtual Expected<std::string> print() const = 0;
};

template <class T>
class ValueVersion final : public PrintableVersion {
 public:
  explicit ValueVersion(T&& initial, ConfigRef source = nullptr)
      : PrintableVersion(typeid(T), &held_, std::move(source)), held_(std::move(initial)) {}

  // It is changed only before the version is published.
  T& value() noexcept { return held_; }

  const void* value_as_base([[maybe_unused]] const std::type_info& base) const noexcept override {
    if constexpr (HasRunTimeConfigType<T>) {
      using Base = typename RunTimeConfigType<T>::Value;
      if (is_type<Base>(&base)) return static_cast<const Base*>(&held_);
    }
    return nullptr;
  }

 private:
  Expected<std::string> print() const override { return ConfigCodec<T>::print(held_); }

  T held_;
};

}  // namespace detail
}  // namespace stressprim
