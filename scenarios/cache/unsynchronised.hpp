// The limit of a hit: the sparse chained table of `core` with no guard, no stamp and no eviction. For one thread.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

namespace stressprim::cache {

template <class Value>
class UnsynchronisedCache {
 public:
  explicit UnsynchronisedCache(std::size_t capacity)
      : buckets_(std::bit_ceil(buckets_per_entry * capacity)), shift_(std::countl_zero(buckets_.size()) + 1) {}

  [[gnu::always_inline]] bool get_or_create(std::uint64_t key, auto&& create, auto&& read) {
    Node*& head = buckets_[(key * golden_ratio) >> shift_];
    const Node* node = head;
    while (node != nullptr && node->key != key) node = node->next;
    if (node == nullptr) [[unlikely]] {
      node = head = &nodes_.emplace_back(Node{head, key, create().value()});
    }
    read(node->value);
    return true;
  }

 private:
  static constexpr std::size_t buckets_per_entry = 4;
  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

  struct Node {
    const Node* next;
    std::uint64_t key;
    Value value;
  };

  std::vector<Node*> buckets_;
  int shift_;
  std::deque<Node> nodes_;
};

}  // namespace stressprim::cache
