// The code under test, with its statics and thread-locals. A twin's are put back before each schedule, which therefore
// runs as if in a new process: it depends on no earlier one, and every schedule can find a bug of first use.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <stressprim/scenarios/explore/runtime/heap.hpp>

struct dl_phdr_info;

namespace stressprim::explore {

class Image {
 public:
  // Finds the library `file` among those loaded. False if it is not there.
  bool find(const std::string& file);
  // Takes the whole process for the code under test, with the libraries that it has by now.
  void take_all();

  // What other libraries do for a twin counts as its own from now on, so it can no longer be put back.
  void hold_all() { start_ = 0, end_ = UINTPTR_MAX; }

  [[nodiscard]] std::uintptr_t base() const { return base_; }
  [[nodiscard]] bool holds(std::uintptr_t address) const { return address >= start_ && address < end_; }

  // While no thread is in the twin.
  static void patch_code(std::uintptr_t pc, std::byte byte);

  using Saved = std::vector<std::vector<std::byte>>;
  void save(Saved& saved) const;
  void restore(const Saved& saved) const;

  // Makes the calling thread's as new, and returns those of the twin or of the last library.
  Bytes reset_thread_locals() const;

  [[nodiscard]] const std::vector<Bytes>& statics() const { return statics_; }

  // Those of the other shared libraries, which cannot be put back.
  [[nodiscard]] std::vector<Bytes> foreign_statics() const;

 private:
  struct ThreadLocals {
    std::size_t module;
    std::size_t size;
    Bytes initial;
  };

  void adopt(const dl_phdr_info& library);

  std::uintptr_t base_ = 0;
  std::uintptr_t start_ = 0;
  std::uintptr_t end_ = 0;
  unsigned long long library_changes_ = 0;
  std::vector<Bytes> statics_;
  std::vector<ThreadLocals> thread_locals_;
};

}  // namespace stressprim::explore
