// The code under test: two stacks for any number of threads, one of them wrong.
#pragma once

#include <mutex>
#include <optional>
#include <utility>
#include <vector>

template <class T>
class LockedStack {
 public:
  void push(T item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
  }

  std::optional<T> pop() {
    const std::lock_guard lock(mutex_);
    if (items_.empty()) return std::nullopt;
    std::optional<T> top = std::move(items_.back());
    items_.pop_back();
    return top;
  }

 protected:
  std::mutex mutex_;
  std::vector<T> items_;
};

// Takes a busy lock for an empty stack.
template <class T>
class ImpatientStack : public LockedStack<T> {
 public:
  std::optional<T> pop() {
    if (!this->mutex_.try_lock()) return std::nullopt;
    this->mutex_.unlock();
    return LockedStack<T>::pop();
  }
};
