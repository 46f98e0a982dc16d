#include <algorithm>

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/runtime/image.hpp>

// From the ELF ABI for thread-local storage.
struct TlsIndex {
  unsigned long module;
  unsigned long offset;
};
extern "C" void* __tls_get_addr(TlsIndex* index);

namespace stressprim::explore {
namespace {

template <class Visit>
void for_each_library(Visit visit) {
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* visitor) {
        (*static_cast<Visit*>(visitor))(*library);
        return 0;
      },
      &visit);
}

std::span<const ElfW(Phdr)> segments(const dl_phdr_info& library) { return {library.dlpi_phdr, library.dlpi_phnum}; }

std::byte* start_of(const dl_phdr_info& library, const ElfW(Phdr) & segment) {
  return reinterpret_cast<std::byte*>(library.dlpi_addr + segment.p_vaddr);
}

// Leaves out the front of a segment where the loader has made it read-only.
void add_writable(const dl_phdr_info& library, std::vector<Bytes>& ranges) {
  std::byte* protected_end = nullptr;
  for (const auto& segment : segments(library)) {
    if (segment.p_type == PT_GNU_RELRO) protected_end = start_of(library, segment) + segment.p_memsz;
  }
  for (const auto& segment : segments(library)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    std::byte* start = std::max(start_of(library, segment), protected_end, std::less<>());
    std::byte* end = start_of(library, segment) + segment.p_memsz;
    if (start < end) ranges.emplace_back(start, end);
  }
}

}  // namespace

bool Image::find(const std::filesystem::path& file) {
  if (code_end_ != 0) return true;
  for_each_library([&](const dl_phdr_info& library) {
    if (file.native() == library.dlpi_name) adopt(library);
  });
  return code_end_ != 0;
}

void Image::adopt(const dl_phdr_info& library) {
  base_ = library.dlpi_addr;
  tls_module_ = library.dlpi_tls_modid;
  for (const auto& segment : segments(library)) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
      code_start_ = base_ + segment.p_vaddr;
      code_end_ = code_start_ + segment.p_memsz;
    } else if (segment.p_type == PT_TLS) {
      tls_initial_ = {start_of(library, segment), segment.p_filesz};
      tls_size_ = segment.p_memsz;
    }
  }
  add_writable(library, statics_);
}

void Image::patch_code(std::uintptr_t pc, std::byte byte) {
  const auto protect = [page = pc - pc % static_cast<std::uintptr_t>(::getpagesize())](int access) {
    if (::mprotect(reinterpret_cast<void*>(page), 1, PROT_READ | access) != 0) {
      throw engine::HarnessError("this system does not let the explorer change the twin's code");
    }
  };
  protect(PROT_WRITE);
  *reinterpret_cast<std::byte*>(pc) = byte;
  protect(PROT_EXEC);
}

void Image::save() {
  saved_.clear();
  for (const Bytes range : statics_) saved_.emplace_back(range.begin(), range.end());
}

void Image::restore() const {
  for (std::size_t index = 0; index < saved_.size(); ++index) {
    std::copy(saved_[index].begin(), saved_[index].end(), statics_[index].begin());
  }
}

Bytes Image::thread_locals() const {
  if (tls_size_ == 0) return {};
  TlsIndex index{tls_module_, 0};
  return {static_cast<std::byte*>(__tls_get_addr(&index)), tls_size_};
}

void Image::reset_thread_locals(Bytes block) const {
  std::fill(std::copy(tls_initial_.begin(), tls_initial_.end(), block.begin()), block.end(), std::byte{0});
}

std::vector<Bytes> Image::foreign_statics() const {
  std::vector<Bytes> ranges;
  for_each_library([&](const dl_phdr_info& library) {
    const bool is_this_program = *library.dlpi_name == '\0';
    if (!is_this_program && library.dlpi_addr != base_) add_writable(library, ranges);
  });
  return ranges;
}

}  // namespace stressprim::explore
