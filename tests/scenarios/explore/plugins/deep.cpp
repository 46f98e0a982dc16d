// Faults that a few calls on a new object never show. Each class is registered as `sound` and as `broken`.
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include <stressprim/describe.hpp>

namespace {

constexpr auto acquire = std::memory_order_acquire;

// Readers take no lock. The broken one frees a table that it has outgrown.
template <bool sound>
class GrowingSet {
 public:
  GrowingSet() { grow(); }

  bool insert(int key) {
    const std::lock_guard lock(mutex_);
    if (contains(key)) return false;
    if (size_ == tables_.back()->size()) grow();
    (*tables_.back())[size_++] = key + 1;
    return true;
  }

  bool contains(int key) const {
    for (const auto& slot : *table_.load(acquire)) {
      const int found = slot.load(acquire);
      if (found == 0 || found == key + 1) return found != 0;
    }
    return false;
  }

 private:
  using Table = std::vector<std::atomic<int>>;

  void grow() {
    auto larger = std::make_unique<Table>(size_ == 0 ? 70 : 8 * size_);
    for (std::size_t index = 0; index < size_; ++index) (*larger)[index] = (*tables_.back())[index].load();
    table_ = larger.get();
    if (!sound) tables_.clear();
    tables_.push_back(std::move(larger));
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Table>> tables_;
  std::atomic<Table*> table_;
  std::size_t size_ = 0;
};

// A reader tries again if the stamp has changed, which one of eight bits may not show.
template <class Stamp>
class StampedPair {
 public:
  void write(int value) {
    const std::lock_guard lock(mutex_);
    ++stamp_;
    first_ = value;
    second_ = value;
    ++stamp_;
  }

  int read() const {
    while (true) {
      const Stamp stamp = stamp_;
      const int first = first_;
      const int second = second_;
      if (stamp % 2 == 0 && stamp_ == stamp) return first == second ? first : -1;
    }
  }

 private:
  std::mutex mutex_;
  std::atomic<Stamp> stamp_ = 0;
  std::atomic<int> first_ = 0;
  std::atomic<int> second_ = 0;
};

std::atomic<std::uint64_t> objects_made = 0;

// Each thread remembers that it has inserted the key. The broken one knows the set by its address.
template <bool sound>
class RememberingSet {
 public:
  bool insert(int key) {
    thread_local std::pair<std::uint64_t, int> last;
    const std::pair now(sound ? number_ : reinterpret_cast<std::uintptr_t>(this), key);
    if (std::exchange(last, now) == now) return false;
    const std::lock_guard lock(mutex_);
    return keys_.insert(key).second;
  }

 private:
  std::uint64_t number_ = ++objects_made;
  std::mutex mutex_;
  std::set<int> keys_;
};

struct PlainSet {
  bool insert(int key) { return keys.insert(key).second; }
  std::set<int> keys;
};

// A thread that ends signs off from the object if that is still there. The broken one looks without the lock.
template <bool sound>
class Roster {
 public:
  Roster() = default;
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;
  ~Roster() {
    const std::lock_guard lock(link_->mutex);
    link_->roster = nullptr;
  }

  void sign_on() {
    thread_local Leaver leaver;
    leaver.link = link_;
  }

 private:
  struct Link {
    std::mutex mutex;
    std::atomic<Roster*> roster;
  };

  struct Leaver {
    ~Leaver() {
      std::unique_lock lock(link->mutex, std::defer_lock);
      if (sound) lock.lock();
      if (Roster* roster = link->roster) ++roster->signed_off_;
    }
    std::shared_ptr<Link> link;
  };

  std::shared_ptr<Link> link_{new Link{{}, this}};
  std::atomic<int> signed_off_ = 0;
};

// No program has a key that takes the lock.
class Gated {
 public:
  bool look(int key) {
    if (key < 0) {
      const std::lock_guard lock(mutex_);  // never runs
      return true;
    }
    return flag_.load();
  }

 private:
  std::mutex mutex_;
  std::atomic<bool> flag_ = false;
};

// Forty keys are all that it is meant for.
struct SmallSet {
  bool insert(int key) { return !present[key].exchange(true); }
  std::unique_ptr<std::atomic<bool>[]> present = std::make_unique<std::atomic<bool>[]>(40);
};

enum class Flaw { overflows, relocks, retries };

// It has the flaw when it outgrows 64 items.
template <Flaw flaw>
class Bag {
 public:
  void push(int item) {
    const std::lock_guard lock(mutex_);
    if (size_ == room_) grow(size_ == 64);
    items_[size_++] = item;
  }

 private:
  void grow(bool is_flawed) {
    if (is_flawed && flaw == Flaw::relocks) mutex_.lock();
    while (is_flawed && flaw == Flaw::retries) ++tries_;
    room_ *= 2;
    auto more = std::make_unique<int[]>(is_flawed ? size_ + 1 : room_);
    std::copy_n(items_.get(), size_, more.get());
    items_ = std::move(more);
  }

  std::mutex mutex_;
  std::atomic<unsigned> tries_ = 0;
  std::size_t size_ = 0;
  std::size_t room_ = 8;
  std::unique_ptr<int[]> items_ = std::make_unique<int[]>(room_);
};

template <class Sound, class Broken>
void add_both(auto& registry, const auto& description) {
  description.template add<Sound>(registry, "sound");
  description.template add<Broken>(registry, "broken");
}

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::ops;
  using stressprim::describe;
  const auto insert = op("insert", [](auto& set, int key) { return set.insert(key); }, key());
  add_both<GrowingSet<true>, GrowingSet<false>>(
      registry,
      describe("growth", insert, op("contains", [](auto& set, int key) { return set.contains(key); }, key())));
  add_both<StampedPair<std::uint64_t>, StampedPair<std::uint8_t>>(
      registry, describe("stamp",
                         op(
                             "write", [](auto& pair, int value) { pair.write(value); }, item()),
                         op("read", [](auto& pair) { return pair.read(); })));
  add_both<RememberingSet<true>, RememberingSet<false>>(registry, describe("memo", insert).against<PlainSet>());
  add_both<Roster<true>, Roster<false>>(registry,
                                        describe("roster", op("sign_on", [](auto& roster) { roster.sign_on(); })));
  describe("gated", op("look", &Gated::look, key())).add<Gated>(registry, "sound");
  const auto bag = describe("bag", op("push", [](auto& one, int value) { one.push(value); }, item()));
  bag.add<Bag<Flaw::overflows>>(registry, "overflows");
  bag.add<Bag<Flaw::relocks>>(registry, "relocks");
  bag.add<Bag<Flaw::retries>>(registry, "retries");
  describe("small", insert).add<SmallSet>(registry, "sound");
}
