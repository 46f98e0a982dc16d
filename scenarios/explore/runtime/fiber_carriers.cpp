#include <stressprim/core/detail/platform.hpp>
#include <stressprim/scenarios/explore/runtime/carriers.hpp>

#ifdef STRESSPRIM_X86

#include <algorithm>
#include <array>
#include <latch>
#include <utility>

#include <asm/hwcap2.h>
#include <semaphore.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <stressprim/scenarios/explore/runtime/heap.hpp>

// Saves the registers that a callee must keep on the stack, and that stack in `*from`. Then takes up the stack `to`
// with another thread pointer.
extern "C" void stressprim_switch_fiber(void** from, void* to, void* thread_pointer);
asm(R"(
  .pushsection .text
  .type stressprim_switch_fiber, @function
stressprim_switch_fiber:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  wrfsbase %rdx
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .size stressprim_switch_fiber, . - stressprim_switch_fiber
  .popsection
)");

namespace stressprim::explore {
namespace {

void* own_thread_pointer() {
  void* pointer;
  asm volatile("rdfsbase %0" : "=r"(pointer));
  return pointer;
}

class FiberCarriers final : public Carriers {
 public:
  explicit FiberCarriers(Body body)
      : body_(std::move(body)), stacks_(reserve_memory(stacks_address, max_actors * stack_size)) {
    for (std::size_t actor = 0; actor < max_actors; ++actor) {
      ::mprotect(stacks_ + actor * stack_size, guard_size, PROT_NONE);
    }
    ::sem_init(&dismissal_, 0, 0);
    instance_ = this;
  }

  ~FiberCarriers() override { ::munmap(stacks_, max_actors * stack_size); }

  void lend(ActorId actor) override {
    fibers_[actor].thread_pointer = own_thread_pointer();
    lent_.count_down();
    // No hook stands between a semaphore and the kernel, so this worker touches no thread-local until it is dismissed.
    while (::sem_wait(&dismissal_) != 0) {
    }
  }

  void dismiss() override {
    for (std::size_t actor = 0; actor < max_actors; ++actor) ::sem_post(&dismissal_);
  }

  void run() override {
    lent_.wait();
    for (std::size_t actor = 0; actor < max_actors; ++actor) {
      // From the top: a null return address that ends backtraces, where to start, and the registers to pop.
      auto* top = reinterpret_cast<void**>(stacks_ + (actor + 1) * stack_size);
      void** stack = top - 2 - saved_registers;
      std::fill(stack, top, nullptr);
      stack[saved_registers] = reinterpret_cast<void*>(&start);
      fibers_[actor].stack = stack;
    }
    driver_.thread_pointer = own_thread_pointer();
    entering_ = main_actor;
    hand_over(driver_, fibers_[main_actor]);
  }

  void pass(ActorId from, ActorId to) override {
    entering_ = to;
    hand_over(fibers_[from], fibers_[to]);
  }

  [[noreturn]] void finish(ActorId from) override {
    hand_over(fibers_[from], driver_);
    __builtin_unreachable();
  }

 private:
  static constexpr std::uintptr_t stacks_address = 0x30'0000'0000;
  static constexpr std::size_t stack_size = std::size_t{8} << 20;
  static constexpr std::size_t guard_size = std::size_t{256} << 10;
  static constexpr std::size_t saved_registers = 6;

  struct Fiber {
    void* stack = nullptr;
    void* thread_pointer = nullptr;
  };

  static void start() { instance_->body_(instance_->entering_); }
  static void hand_over(Fiber& from, const Fiber& to) {
    stressprim_switch_fiber(&from.stack, to.stack, to.thread_pointer);
  }

  static inline FiberCarriers* instance_ = nullptr;
  Body body_;
  std::byte* stacks_;
  std::array<Fiber, max_actors> fibers_;
  Fiber driver_;
  ActorId entering_ = main_actor;
  std::latch lent_{max_actors};
  sem_t dismissal_;
};

}  // namespace

std::unique_ptr<Carriers> fiber_carriers(Carriers::Body body) {
  if ((::getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) == 0) return nullptr;
  return std::make_unique<FiberCarriers>(std::move(body));
}

}  // namespace stressprim::explore

#else

std::unique_ptr<stressprim::explore::Carriers> stressprim::explore::fiber_carriers(Carriers::Body) { return nullptr; }

#endif
