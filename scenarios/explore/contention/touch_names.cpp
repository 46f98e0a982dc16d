#include <array>

#include <fmt/format.h>

#include <stressprim/scenarios/explore/contention/touch_names.hpp>
#include <stressprim/scenarios/explore/explanation.hpp>

namespace stressprim::explore {

std::string NamedTouch::key() const { return fmt::format("{} {}:{} ", object, place.file, place.line); }

std::string NamedTouch::title() const {
  if (!place.field.empty() && !place.field.starts_with('[')) return place.field;
  if (is_global && place.offset == 0) return object;
  const bool has_start = is_global || touch.object.kind == Object::Kind::heap;
  return fmt::format("offset {} of {}{}", place.offset, has_start ? "" : "a line of ", object);
}

std::string NamedTouch::source() const { return symbols::place_of({place.function, place.file, place.line}); }

NamedTouch TouchNames::operator()(const Touch& touch) {
  constexpr std::array uses{"read", "write", "update", "lock", "shared-lock"};
  const results::Frame own = symbols::own_frame(symbols_.stack(trace_.stack_at(touch.site)));
  NamedTouch named{.touch = touch,
                   .place = {uses.at(static_cast<std::size_t>(touch.use)),
                             touch.address % line_size,
                             {},
                             own.function,
                             own.file,
                             own.line}};
  if (touch.object.kind == Object::Kind::heap) {
    const std::vector<results::Frame> stack = symbols_.stack(trace_.stack_at(touch.object.allocation));
    const std::string place = symbols::place_of(symbols::own_frame(stack));
    named.object = makes_object_under_test(stack)
                       ? "the object under test"
                       : fmt::format("a block of {} allocated {}", bytes_text(touch.object.size),
                                     place.empty() ? "while the code was loaded" : "at " + place);
    named.place.offset = touch.object.offset;
  } else if (touch.object.kind == Object::Kind::stack) {
    named.object = "the stack of " + thread_name(touch.object.allocation.thread);
  } else if (const auto [global, offset] = symbols_.symbol_at(touch.address); !global.empty()) {
    named.object = global;
    named.is_global = true;
    named.place.offset = offset;
  } else {
    named.object = "thread-local or mapped memory";
  }
  named.start = touch.address - named.place.offset;
  return named;
}

NamedTouch TouchNames::with_field(NamedTouch named) {
  const CallStack stack = trace_.stack_at(named.touch.site);
  if (named.is_global) {
    const std::string member = symbols_.member_of_global(stack, named.object, named.place.offset);
    if (!member.empty()) named.place.field = named.object + member;
  } else if (named.touch.object.kind == Object::Kind::heap) {
    const std::string member = symbols_.member_of_block(stack, trace_.stack_at(named.touch.object.allocation),
                                                        named.touch.object.size, named.place.offset);
    named.place.field = member.substr(member.starts_with('.') ? 1 : 0);
  }
  return named;
}

}  // namespace stressprim::explore
