// What gives each actor a stack and thread-local storage, and passes control between them. Each actor has a TBB
// worker of its own, so `thread_local`, errno and exceptions behave as they do on real threads.
#pragma once

#include <functional>
#include <memory>

#include <stressprim/scenarios/explore/runtime/vector_clock.hpp>

namespace stressprim::explore {

class Carriers {
 public:
  // Ends with `pass` or `finish`, and never returns.
  using Body = std::function<void(ActorId)>;

  virtual ~Carriers() = default;

  // On the worker of `actor`: lends that worker until `dismiss`.
  virtual void lend(ActorId actor) = 0;
  virtual void dismiss() = 0;

  // On another thread: starts the main actor and returns after `finish`. The others start when first passed to.
  virtual void run() = 0;

  virtual void pass(ActorId from, ActorId to) = 0;
  // Drops every actor where it stands, without unwinding.
  [[noreturn]] virtual void finish(ActorId from) = 0;
};

// Each actor runs on its worker, and a switch goes through the kernel.
std::unique_ptr<Carriers> thread_carriers(Carriers::Body body);

// The workers sleep while fibers borrow their thread-local storage, and a switch is a few instructions. Null where
// the processor or the kernel does not let a program set its thread pointer.
std::unique_ptr<Carriers> fiber_carriers(Carriers::Body body);

}  // namespace stressprim::explore
