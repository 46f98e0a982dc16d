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

// How the slow paths handle the type that a call names. A `Draft` is a value that is in no version yet.
template <class T>
struct StaticConfigType {
  using Value = T;
  using Draft = T;
  using Version = ValueVersion<T>;

  // Null unless it holds a value of this type.
  static const T* value_in(const ConfigVersion& version) noexcept { return version.value_as<T>(); }

  static Expected<T> parse(std::string_view text) { return ConfigCodec<T>::parse(text); }

  static Expected<T> copy(const T& value) {
    if constexpr (std::is_copy_constructible_v<T>) {
      return Expected<T>(tl::in_place, value);
    } else {
      return ConfigCodec<T>::print(value).and_then([](const std::string& text) { return parse(text); });
    }
  }

  static Expected<T> make_default() {
    if constexpr (std::is_default_constructible_v<T>) {
      return Expected<T>(tl::in_place);
    } else {
      return failure(ErrorCode::empty, "the config is empty, and the type has no default value");
    }
  }

  static constexpr bool may_keep_opaque =
      std::is_default_constructible_v<T> &&
      requires(T value, std::string_view text) { ConfigCodec<T>::keep_opaque(value, text); };
  static bool keep_opaque(T& value, std::string_view text) { return ConfigCodec<T>::keep_opaque(value, text); }
};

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

// A version that holds a value of the type. Threads that race here each parse, and all use the first one's value:
// nobody waits.
template <class Type>
[[gnu::noinline]] Expected<ConfigRef> pin_value(const ConfigCell& cell, Type type) {
  while (ConfigRef version = cell.pin()) {
    if (type.value_in(*version) != nullptr) return version;
    if (version->has_value()) return wrong_config_type();
    Expected<typename Type::Draft> value = type.parse(*version->cached_text());
    if (!value) return tl::unexpected(std::move(value.error()));
    ConfigRef parsed(new typename Type::Version(std::move(*value), std::move(version)));
    if (cell.add_parsed(*parsed)) return parsed;
  }
  Expected<typename Type::Draft> blank = type.make_default();
  if (!blank) return tl::unexpected(std::move(blank.error()));
  return ConfigRef(new typename Type::Version(std::move(*blank)));
}

// The value that `apply` hands to its function: one that nobody else can see.
template <class Type>
Expected<typename Type::Draft> draft_value(const ConfigVersion* base, Type type) {
  if (base == nullptr) return failure(ErrorCode::empty, "the config is empty");
  if (const auto* value = type.value_in(*base)) return type.copy(*value);
  if (base->has_value()) return wrong_config_type();
  const std::string_view text = *base->cached_text();
  Expected<typename Type::Draft> parsed = type.parse(text);
  if constexpr (Type::may_keep_opaque) {
    if (!parsed) {
      if (Expected<typename Type::Draft> keeper = type.make_default(); type.keep_opaque(*keeper, text)) return keeper;
    }
  }
  return parsed;
}

// Publishes a draft of `base`. In the meantime a reader may have parsed `base`, and so fixed its type.
Expected<void> commit_draft(ConfigCell::Writer& writer, const ConfigVersion* base, ConfigRef& draft, auto type) {
  for (const ConfigVersion* current = base; !writer.replace(current, draft);) {
    if (current == nullptr || current->source() != base) {
      return failure(ErrorCode::recursive, "the function replaced the config that it was applied to");
    }
    if (type.value_in(*current) == nullptr) return wrong_config_type();
  }
  return {};
}

template <class Type, class Change>
ConfigResult<Change, typename Type::Value&> apply_to_config(ConfigCell& cell, Type type, Change& change) {
  if (cell.is_caller_writing()) return failure(ErrorCode::recursive, "apply was called within apply");
  ConfigRef base;  // both are released after the lock is
  ConfigRef draft;
  ConfigCell::Writer writer(cell);
  writer.lock();
  base = cell.pin();
  Expected<typename Type::Draft> value = draft_value(base.get(), type);
  // Unlocks before `value` is destroyed, because its destructor may use the config.
  const auto finish = [](ConfigCell::Writer* locked) noexcept { locked->finish(); };
  const std::unique_ptr<ConfigCell::Writer, decltype(finish)> locked(&writer, finish);
  if (!value) return tl::unexpected(std::move(value.error()));
  auto* const version = new typename Type::Version(std::move(*value));
  draft.reset(version);
  // A function with one return builds its result in place. Moving it after the commit could throw.
  using Result = ConfigResult<Change, typename Type::Value&>;
  return [&]() -> Result {
    Result result = call_on_config(change, version->value());
    if (result) {
      Expected<void> committed = commit_draft(writer, base.get(), draft, type);
      if (!committed) result = tl::unexpected(std::move(committed.error()));
    }
    return result;
  }();
}

}  // namespace stressprim::detail
