// The slow paths of LazyConfig: those that parse, print or copy a value.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <stressprim/core/detail/config_cell.hpp>
#include <stressprim/core/detail/config_version.hpp>
#include <stressprim/core/error.hpp>

namespace stressprim::detail {

template <class R>
struct AsExpected {
  using type = Expected<R>;
};
template <class R>
struct AsExpected<Expected<R>> {
  using type = Expected<R>;
};

// What a caller's function gives, as an Expected: its own, or its plain result wrapped in one.
template <class Function, class Argument>
using ConfigResult = typename AsExpected<std::remove_cvref_t<std::invoke_result_t<Function&, Argument>>>::type;

// The guard ends before the result is wrapped: the compiler then sees that it is no error, and need not build it.
template <class Function, class Argument>
[[gnu::always_inline]] inline ConfigResult<Function, Argument> call_on_config(Function& function, Argument&& argument,
                                                                              ReadGuard guard = {}) {
  if constexpr (std::is_void_v<std::invoke_result_t<Function&, Argument>>) {
    std::invoke(function, std::forward<Argument>(argument));
    guard.reset();
    return {};
  } else {
    auto result = std::invoke(function, std::forward<Argument>(argument));
    guard.reset();
    return result;
  }
}

[[gnu::cold]] inline tl::unexpected<Error> wrong_config_type() {
  return failure(ErrorCode::wrong_type, "the config holds a value of another type");
}

template <class T>
Expected<T> copy_config_value(const T& value) {
  if constexpr (std::is_copy_constructible_v<T>) {
    return Expected<T>(tl::in_place, value);
  } else {
    return ConfigCodec<T>::print(value).and_then([](const std::string& text) { return ConfigCodec<T>::parse(text); });
  }
}

// Text, and what keeps it alive.
struct PinnedText {
  ConfigRef version;
  std::string_view text;
};

[[gnu::noinline]] inline Expected<PinnedText> pin_text(const ConfigCell& cell) {
  ConfigRef version = cell.pin();
  if (!version) return PinnedText{};
  Expected<const std::string*> text = version->text();
  if (!text) return tl::unexpected(std::move(text.error()));
  return PinnedText{std::move(version), **text};
}

template <class T>
Expected<ConfigRef> default_config_value() {
  if constexpr (std::is_default_constructible_v<T>) {
    return ConfigRef(new ValueVersion<T>(T()));
  } else {
    return failure(ErrorCode::empty, "the config is empty, and the type has no default value");
  }
}

// A version that holds a T. Threads that race here each parse, and all use the first one's value: nobody waits.
template <class T>
[[gnu::noinline]] Expected<ConfigRef> pin_value(const ConfigCell& cell) {
  while (ConfigRef version = cell.pin()) {
    if (version->value_as<T>() != nullptr) return version;
    if (version->has_value()) return wrong_config_type();
    Expected<T> value = ConfigCodec<T>::parse(*version->cached_text());
    if (!value) return tl::unexpected(std::move(value.error()));
    ConfigRef parsed(new ValueVersion<T>(std::move(*value), std::move(version)));
    if (cell.add_parsed(*parsed)) return parsed;
  }
  return default_config_value<T>();
}

// The value that `apply` hands to its function: one that nobody else can see.
template <class T>
Expected<T> draft_value(const ConfigVersion* base) {
  if (base == nullptr) return failure(ErrorCode::empty, "the config is empty");
  if (const T* value = base->value_as<T>()) return copy_config_value(*value);
  if (base->has_value()) return wrong_config_type();
  const std::string_view text = *base->cached_text();
  Expected<T> parsed = ConfigCodec<T>::parse(text);
  if constexpr (std::is_default_constructible_v<T> && requires(T value) { ConfigCodec<T>::keep_opaque(value, text); }) {
    if (!parsed) {
      if (T keeper{}; ConfigCodec<T>::keep_opaque(keeper, text)) return Expected<T>(tl::in_place, std::move(keeper));
    }
  }
  return parsed;
}

// Publishes a draft of `base`. In the meantime a reader may have parsed `base`, and so fixed its type.
template <class T>
Expected<void> commit_draft(ConfigCell::Writer& writer, const ConfigVersion* base, ConfigRef& draft) {
  for (const ConfigVersion* current = base; !writer.replace(current, draft);) {
    if (current == nullptr || current->source() != base) {
      return failure(ErrorCode::recursive, "the function replaced the config that it was applied to");
    }
    if (current->value_as<T>() == nullptr) return wrong_config_type();
  }
  return {};
}

}  // namespace stressprim::detail
