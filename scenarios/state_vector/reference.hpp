// The design of the XLA runtime's StateVector: one mutex, and a table of pointers that each creation copies.
//
// Mended in two places. An erased value leaves the table and lives until the older snapshots have ended, and the
// largest id is refused.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <stressprim/scenarios/state_vector/detail/adapter.hpp>

namespace stressprim::state_vector {

template <class T>
class Reference {
  // The time between two erasures. It owns the value whose erasure ended it, and keeps all later eras alive, since a
  // snapshot also finds values that came after it.
  struct Era {
    ~Era() {
      // A loop, because recursion down a long chain would overflow the stack.
      while (next.use_count() == 1) {
        const std::shared_ptr<Era> last_owner = next;
        next.reset();  // unlike `use_count`, this synchronises with the earlier owners
        next = std::move(last_owner->next);
      }
    }

    std::unique_ptr<T> erased;
    std::shared_ptr<Era> next;
  };

  struct Table {
    std::vector<T*> values;
    std::shared_ptr<Era> era;
  };

 public:
  using Snapshot = std::shared_ptr<const Table>;

  static constexpr bool refuses_huge_ids = true;
  static constexpr bool survives_allocation_failure = true;
  static constexpr bool built_with_room = true;

  // The design returns a bare pointer, which `erase` could free. Keeping the lock costs no more.
  struct Locked {
    explicit operator bool() const { return value != nullptr; }
    T& operator*() const { return *value; }

    std::unique_lock<std::mutex> lock;
    T* value;
  };

  Reference() = default;
  explicit Reference(std::size_t count) { owned_.reserve(count); }

  Snapshot snapshot() {
    const std::lock_guard lock(mutex_);
    return table_;
  }

  T* get_or_create(Snapshot& snapshot, std::size_t id, auto&& create) {
    if (T* value = find_in(*snapshot, id)) return value;
    const std::lock_guard lock(mutex_);
    if (T* value = find_owned(id)) return value;
    if (id >= owned_.max_size()) return nullptr;
    std::optional<T> made = create();
    return made ? insert(id, std::make_unique<T>(std::move(*made))) : nullptr;
  }

  T* get(Snapshot& snapshot, std::size_t id) {
    if (T* value = find_in(*snapshot, id)) return value;
    const std::lock_guard lock(mutex_);
    return find_owned(id);
  }

  bool erase(Snapshot&, std::size_t id) {
    const std::lock_guard lock(mutex_);
    if (find_owned(id) == nullptr) return false;
    auto table = std::make_shared<Table>(Table{table_->values, std::make_shared<Era>()});
    table->values[id] = nullptr;
    table_->era->erased = std::move(owned_[id]);
    table_->era->next = table->era;
    table_ = std::move(table);
    return true;
  }

  Locked operator[](std::size_t id) { return {std::unique_lock(mutex_), find_owned(id)}; }

  void reserve(std::size_t count) {
    const std::lock_guard lock(mutex_);
    owned_.reserve(count);
  }

 private:
  static T* find_in(const Table& table, std::size_t id) {
    return id < table.values.size() ? table.values[id] : nullptr;
  }

  T* find_owned(std::size_t id) const { return id < owned_.size() ? owned_[id].get() : nullptr; }

  T* insert(std::size_t id, std::unique_ptr<T> value) {
    if (id >= owned_.size()) owned_.resize(id + 1);
    auto table = std::make_shared<Table>(Table{{}, table_->era});
    table->values.reserve(owned_.size());
    table->values.assign(table_->values.begin(), table_->values.end());
    table->values.resize(owned_.size());
    table->values[id] = value.get();
    owned_[id] = std::move(value);
    table_ = std::move(table);
    return owned_[id].get();
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> owned_;
  Snapshot table_ = std::make_shared<Table>(Table{{}, std::make_shared<Era>()});
};

}  // namespace stressprim::state_vector
