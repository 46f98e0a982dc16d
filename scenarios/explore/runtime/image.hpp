// The statics and thread-locals of the twin. They are put back before each schedule, which therefore runs as if in a
// new process: it depends on no earlier one, and every schedule can find a bug of first use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <stressprim/scenarios/explore/runtime/heap.hpp>

struct dl_phdr_info;

namespace stressprim::explore {

class Image {
 public:
  // Finds the library `file` among those loaded. False if it is not there.
  bool find(const std::filesystem::path& file);

  [[nodiscard]] std::uintptr_t base() const { return base_; }
  [[nodiscard]] bool has_code_at(std::uintptr_t pc) const { return pc >= code_start_ && pc < code_end_; }

  // While no thread is in the twin.
  static void patch_code(std::uintptr_t pc, std::byte byte);

  void save();
  void restore() const;

  // The calling thread's block of thread-locals; empty if the twin has none.
  [[nodiscard]] Bytes thread_locals() const;
  void reset_thread_locals(Bytes block) const;

  [[nodiscard]] const std::vector<Bytes>& statics() const { return statics_; }

  // Those of the other shared libraries, which cannot be put back.
  [[nodiscard]] std::vector<Bytes> foreign_statics() const;

 private:
  void adopt(const dl_phdr_info& library);

  std::uintptr_t base_ = 0;
  std::uintptr_t code_start_ = 0;
  std::uintptr_t code_end_ = 0;
  std::vector<Bytes> statics_;
  std::vector<std::vector<std::byte>> saved_;
  std::size_t tls_module_ = 0;
  std::size_t tls_size_ = 0;
  Bytes tls_initial_;
};

}  // namespace stressprim::explore
