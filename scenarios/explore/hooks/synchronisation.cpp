// POSIX locks, condition variables, barriers and semaphores, also where libstdc++.so is the caller.
#include <cerrno>
#include <cstdio>

#include <dlfcn.h>
#include <pthread.h>

#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {
namespace {

// These read glibc's own fields.
int type_of(const pthread_mutex_t* mutex) {
  constexpr int type_bits = 3;
  return mutex->__data.__kind & type_bits;
}

bool is_robust(const pthread_mutex_t* mutex) {
  constexpr int robust_bit = 16;
  return (mutex->__data.__kind & robust_bit) != 0;
}

Hold hold_of(const pthread_mutex_t* mutex) {
  return type_of(mutex) == PTHREAD_MUTEX_RECURSIVE ? Hold::recursive : Hold::exclusive;
}

Hold reading_hold_of(const pthread_rwlock_t* lock) {
  return lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP ? Hold::shared_after_writers
                                                                              : Hold::shared;
}

bool detects_relocking(Runtime& runtime, const pthread_mutex_t* mutex) {
  if (is_robust(mutex)) runtime.execution.refuse("it uses a robust mutex, which the explorer does not model");
  return type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK;
}

bool detects_relocking(Runtime&, const pthread_rwlock_t*) { return true; }

template <class Lock>
int lock_until(Runtime& runtime, const Lock* lock, Hold hold, VirtualTime deadline) {
  const bool relocks = detects_relocking(runtime, lock) && runtime.locks.owns(lock);
  if (runtime.locks.lock(lock, hold, relocks ? at_once : deadline)) return 0;
  if (deadline == at_once) return EBUSY;
  return relocks ? EDEADLK : ETIMEDOUT;
}

// A recursive mutex gives this error too, but std::recursive_mutex discards it, so there it stays a failure.
bool refuses_to_unlock(Runtime& runtime, const pthread_mutex_t* mutex) {
  return type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK && !runtime.locks.owns(mutex);
}

int wait_until(Runtime& runtime, pthread_cond_t* condition, pthread_mutex_t* mutex, VirtualTime deadline) {
  if (refuses_to_unlock(runtime, mutex)) return EPERM;
  return runtime.locks.wait(condition, mutex, deadline) ? 0 : ETIMEDOUT;
}

int take_unit(Runtime& runtime, sem_t* semaphore, VirtualTime deadline) {
  if (runtime.locks.take_unit(semaphore, deadline)) return 0;
  errno = deadline == at_once ? EAGAIN : ETIMEDOUT;
  return -1;
}

}  // namespace

void* next_definition(const char* name) {
  const ObserverScope unobserved(nullptr);
  // Before glibc 2.36, dlsym gives the condition variables of 2002.
  void* current = ::dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  return current != nullptr ? current : ::dlsym(RTLD_NEXT, name);
}

#define STRESSPRIM_LOCK_HOOKS(Lock, prefix, suffix, hold)                                                \
  int prefix##_##suffix(Lock* lock) noexcept {                                                           \
    const LoopHook hook;                                                                                 \
    return hook ? lock_until(*hook, lock, hold, no_deadline) : STRESSPRIM_REAL(prefix##_##suffix)(lock); \
  }                                                                                                      \
  int prefix##_try##suffix(Lock* lock) noexcept {                                                        \
    const LoopHook hook;                                                                                 \
    return hook ? lock_until(*hook, lock, hold, at_once) : STRESSPRIM_REAL(prefix##_try##suffix)(lock);  \
  }                                                                                                      \
  int prefix##_timed##suffix(Lock* lock, const timespec* time) noexcept {                                \
    if (const Hook hook{}) return lock_until(*hook, lock, hold, until(time));                            \
    return STRESSPRIM_REAL(prefix##_timed##suffix)(lock, time);                                          \
  }                                                                                                      \
  int prefix##_clock##suffix(Lock* lock, clockid_t clock, const timespec* time) noexcept {               \
    if (const Hook hook{}) return lock_until(*hook, lock, hold, until(time));                            \
    return STRESSPRIM_REAL(prefix##_clock##suffix)(lock, clock, time);                                   \
  }

extern "C" {

STRESSPRIM_LOCK_HOOKS(pthread_mutex_t, pthread_mutex, lock, hold_of(lock))
STRESSPRIM_LOCK_HOOKS(pthread_rwlock_t, pthread_rwlock, rdlock, reading_hold_of(lock))
STRESSPRIM_LOCK_HOOKS(pthread_rwlock_t, pthread_rwlock, wrlock, Hold::exclusive)

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(pthread_mutex_unlock)(mutex);
  if (refuses_to_unlock(*hook, mutex)) return EPERM;
  hook->locks.unlock(mutex);
  return 0;
}

int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(pthread_rwlock_unlock)(lock);
  hook->locks.unlock(lock);
  return 0;
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  if (const LoopHook hook{}) return wait_until(*hook, condition, mutex, no_deadline);
  return STRESSPRIM_REAL(pthread_cond_wait)(condition, mutex);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* time) {
  if (const Hook hook{}) return wait_until(*hook, condition, mutex, until(time));
  return STRESSPRIM_REAL(pthread_cond_timedwait)(condition, mutex, time);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* time) {
  if (const Hook hook{}) return wait_until(*hook, condition, mutex, until(time));
  return STRESSPRIM_REAL(pthread_cond_clockwait)(condition, mutex, clock, time);
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(pthread_cond_signal)(condition);
  hook->locks.notify(condition, 1);
  return 0;
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(pthread_cond_broadcast)(condition);
  hook->locks.notify(condition, max_actors);
  return 0;
}

// Destroying one is a write, which must come after every use.
#define STRESSPRIM_DESTROY_HOOK(name, Type)                                     \
  int name(Type* object) noexcept {                                             \
    if (const Hook hook{Hook::own}) hook->memory.plain_access(object, 1, true); \
    return STRESSPRIM_REAL(name)(object);                                       \
  }
STRESSPRIM_DESTROY_HOOK(pthread_mutex_destroy, pthread_mutex_t)
STRESSPRIM_DESTROY_HOOK(pthread_cond_destroy, pthread_cond_t)
STRESSPRIM_DESTROY_HOOK(pthread_rwlock_destroy, pthread_rwlock_t)

int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  if (const LoopHook hook{}) return hook->locks.lock(const_cast<int*>(lock), Hold::exclusive) ? 0 : EDEADLK;
  return STRESSPRIM_REAL(pthread_spin_lock)(lock);
}

int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  if (const Hook hook{}) return hook->locks.lock(const_cast<int*>(lock), Hold::exclusive, at_once) ? 0 : EBUSY;
  return STRESSPRIM_REAL(pthread_spin_trylock)(lock);
}

int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(pthread_spin_unlock)(lock);
  hook->locks.unlock(const_cast<int*>(lock));
  return 0;
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(pthread_barrier_wait)(barrier);
  const auto count =
      static_cast<unsigned>(read_word(barrier->__size + 2 * sizeof(unsigned), sizeof(unsigned)));  // glibc's
  return hook->locks.meet(barrier, count) ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

int sem_wait(sem_t* semaphore) {
  if (const Hook hook{}) return take_unit(*hook, semaphore, no_deadline);
  return STRESSPRIM_REAL(sem_wait)(semaphore);
}

int sem_trywait(sem_t* semaphore) noexcept {
  if (const Hook hook{}) return take_unit(*hook, semaphore, at_once);
  return STRESSPRIM_REAL(sem_trywait)(semaphore);
}

int sem_timedwait(sem_t* semaphore, const timespec* time) {
  if (const Hook hook{}) return take_unit(*hook, semaphore, until(time));
  return STRESSPRIM_REAL(sem_timedwait)(semaphore, time);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  if (const Hook hook{}) return take_unit(*hook, semaphore, until(time));
  return STRESSPRIM_REAL(sem_clockwait)(semaphore, clock, time);
}

int sem_post(sem_t* semaphore) noexcept {
  if (const Hook hook{}) return hook->locks.give_unit(semaphore);
  return STRESSPRIM_REAL(sem_post)(semaphore);
}

int sem_getvalue(sem_t* semaphore, int* value) noexcept {
  if (const LoopHook hook{}) hook->locks.look_at(semaphore);
  return STRESSPRIM_REAL(sem_getvalue)(semaphore, value);
}

// With the real lock held across a switch, the next thread to print would hang.
void flockfile(FILE* stream) noexcept {
  const Hook hook;
  hook ? void(hook->locks.lock(stream, Hold::recursive)) : STRESSPRIM_REAL(flockfile)(stream);
}

void funlockfile(FILE* stream) noexcept {
  const Hook hook;
  hook ? void(hook->locks.unlock(stream)) : STRESSPRIM_REAL(funlockfile)(stream);
}

int ftrylockfile(FILE* stream) noexcept {
  if (const Hook hook{}) return hook->locks.lock(stream, Hold::recursive, at_once) ? 0 : EBUSY;
  return STRESSPRIM_REAL(ftrylockfile)(stream);
}

}  // extern "C"
}  // namespace stressprim::explore
