// The instrumented library whose code is explored. A process has at most one.
#pragma once

#include <filesystem>
#include <functional>

#include <stressprim/scenarios/explore/debug_info.hpp>
#include <stressprim/scenarios/explore/runtime/runtime.hpp>

namespace stressprim::explore {

class Twin {
 public:
  // `open` loads `file` and takes what it needs from it. Throws engine::Unsupported, with the reason, if the explorer
  // would not see all that the code does: it could then neither be passed nor blamed.
  Twin(const std::filesystem::path& file, const std::function<void()>& open);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] const DebugInfo& debug_info() const { return debug_info_; }

  // The innermost line behind `step` that is not the standard library's or the checker's.
  SourceLine line_of(const Step& step, const Trace& trace);

 private:
  const std::vector<SourceLine>& lines_at(std::uintptr_t return_pc);

  std::filesystem::path file_;
  DebugInfo debug_info_;
};

}  // namespace stressprim::explore
