// liburcu's membarrier flavour. Compiled with _LGPL_SOURCE, which inlines the read side.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <urcu/tls-compat.h>

struct urcu_reader;

// A program that links liburcu reaches the reader's state in one instruction. A loaded module would call
// __tls_get_addr four times a read, since that state is too strictly aligned for the static TLS of a late library.
// So that the peer is not measured with that handicap, its inlined code goes through a pointer that does fit there.
namespace stressprim::lazy_config {
[[gnu::tls_model("initial-exec")]] inline constinit thread_local ::urcu_reader* registered_reader = nullptr;
}
#undef URCU_TLS
#define URCU_TLS(name) (*stressprim::lazy_config::registered_reader)

#include <urcu/urcu-memb.h>

#include <stressprim/scenarios/lazy_config/peers/copy_on_write.hpp>

namespace stressprim::lazy_config {

class UrcuCell {
 public:
  explicit UrcuCell(Snapshot first) : current_(new Snapshot(std::move(first))) {}
  UrcuCell(const UrcuCell&) = delete;
  UrcuCell& operator=(const UrcuCell&) = delete;
  ~UrcuCell() { delete current_; }

  [[gnu::always_inline]] auto visit(const auto& visitor) {
    const ReadSection section;
    return visitor(*rcu_dereference(current_));
  }

  // One grace period serves a whole batch, as with defer_rcu, but no further thread competes with the workers.
  void publish(Snapshot next) {
    if (retired_.size() == batch) {
      urcu_memb_synchronize_rcu();
      retired_.clear();
    }
    auto fresh = std::make_unique<Snapshot>(std::move(next));
    retired_.emplace_back(current_);
    // What rcu_assign_pointer does; its use of volatile is deprecated in C++20.
    std::atomic_ref(current_).store(fresh.release(), std::memory_order_release);
  }

 private:
  static constexpr std::size_t batch = 64;

  struct Registration {
    Registration() {
      urcu_memb_register_thread();
      registered_reader = &urcu_memb_reader;
    }
    ~Registration() { urcu_memb_unregister_thread(); }
  };

  struct ReadSection {
    [[gnu::always_inline]] ReadSection() {
      if (registered_reader == nullptr) [[unlikely]]
        register_thread();
      urcu_memb_read_lock();
    }
    [[gnu::always_inline]] ~ReadSection() { urcu_memb_read_unlock(); }
  };

  [[gnu::noinline]] static void register_thread() { static thread_local const Registration registration; }

  Snapshot* current_;
  std::vector<std::unique_ptr<Snapshot>> retired_;
};

using Urcu = CopyOnWrite<UrcuCell>;

}  // namespace stressprim::lazy_config
