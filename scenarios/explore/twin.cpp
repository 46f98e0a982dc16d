#include <algorithm>
#include <array>
#include <string_view>

#include <stressprim/scenarios/explore/audit.hpp>
#include <stressprim/scenarios/explore/twin.hpp>

namespace stressprim::explore {
namespace {

bool is_plumbing(const SourceLine& source) {
  constexpr std::array<std::string_view, 7> marks{
      "/include/c++/", "/lib/gcc/", "/clang/", "/absl/", "/gtest/", "/scenarios/check/detail/", "/bits/"};
  return source.line == 0 ||
         std::ranges::any_of(marks, [&](std::string_view mark) { return source.file.find(mark) != std::string::npos; });
}

}  // namespace

Twin::Twin(const std::filesystem::path& file, const std::function<void()>& open) : file_(file), debug_info_(file) {
  Runtime& runtime = Runtime::instance();
  runtime.load(file, open);
  audit(*this);
  // libstdc++ before 13 gives up the lock of an atomic<shared_ptr> with relaxed order after a load.
  runtime.memory.excuse_races([this](std::uintptr_t pc) {
    return std::ranges::any_of(lines_at(pc),
                               [](const SourceLine& source) { return source.file.ends_with("/shared_ptr_atomic.h"); });
  });
}

const std::vector<SourceLine>& Twin::lines_at(std::uintptr_t return_pc) {
  static const std::vector<SourceLine> none;
  const Image& image = Runtime::instance().image();
  return image.has_code_at(return_pc) ? debug_info_.lines_at(return_pc - 1 - image.base()) : none;
}

SourceLine Twin::line_of(const Step& step, const Trace& trace) {
  SourceLine innermost;
  for (Frame frame{step.frame, step.pc};; frame = trace.frames[frame.caller]) {
    for (const SourceLine& source : lines_at(frame.return_pc)) {
      if (!is_plumbing(source)) return source;
      if (innermost.line == 0) innermost = source;
    }
    if (frame.caller == 0) return innermost;
  }
}

}  // namespace stressprim::explore
