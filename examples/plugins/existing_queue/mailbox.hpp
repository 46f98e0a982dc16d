// Stands for a class in your own tree. It knows nothing of stressprim, and has its own names and status codes.
#pragma once

#include <atomic>
#include <optional>
#include <utility>

namespace post {

enum class Status { ok, empty };

// A linked list for one sender and one receiver. The first node is always a spent one.
template <class Letter>
class Mailbox {
 public:
  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() {
    while (first_ != nullptr) delete std::exchange(first_, first_->next.load(std::memory_order_relaxed));
  }

  void send(Letter&& letter) {
    Node* node = new Node{std::move(letter)};
    std::exchange(last_, node)->next.store(node, std::memory_order_release);  // pairs with the acquire in `receive`
  }

  Status receive(Letter* letter) {
    Node* next = first_->next.load(std::memory_order_acquire);  // pairs with the release in `send`
    if (next == nullptr) return Status::empty;
    *letter = std::move(*next->letter);
    next->letter.reset();
    delete std::exchange(first_, next);
    return Status::ok;
  }

 private:
  struct Node {
    std::optional<Letter> letter;
    std::atomic<Node*> next = nullptr;
  };

  Node* first_ = new Node;
  Node* last_ = first_;
};

}  // namespace post
