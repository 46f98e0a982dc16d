// Wraps an existing class as an implementation of spsc-queue.
#include <stressprim/scenarios/spsc_queue/plugin.hpp>

#include "mailbox.hpp"

template <class T>
struct MailboxAdapter {
  static constexpr bool survives_allocation_failure = true;

  void push(T&& item) { mailbox.send(std::move(item)); }

  std::optional<T> pop() {
    T item;
    if (mailbox.receive(&item) != post::Status::ok) return std::nullopt;
    return item;
  }

  post::Mailbox<T> mailbox;
};

STRESSPRIM_PLUGIN(registry) { stressprim::spsc_queue::add<MailboxAdapter>(registry, "mailbox"); }
