// A boost::concurrent_node_map for each type. Its nodes do not move, and are built under the lock of their group.
#include <cstddef>

#include <boost/unordered/concurrent_node_map.hpp>

#include <stressprim/scenarios/interner/plugin.hpp>
#include <stressprim/scenarios/interner/type_slots.hpp>

namespace {

using namespace stressprim;

class BoostPeer {
 public:
  static constexpr bool single_flight = true;
  static constexpr bool survives_exceptions = true;

  template <class T>
  void register_type() {
    maps_.add<T>();
  }

  template <class T>
  void reserve(std::size_t count) {
    maps_.of<T>().reserve(count);
  }

  template <class T>
  const T* get(const typename T::Key& key) {
    const T* object = nullptr;
    const auto note = [&](const auto& entry) { object = &entry.second; };
    maps_.of<T>().try_emplace_and_cvisit(key, key, note, note);
    return object;
  }

 private:
  template <class T>
  using Map = boost::concurrent_node_map<typename T::Key, T, interner::KeyHash<T>>;

  interner::TypeSlots<Map> maps_;
};

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  interner::add<BoostPeer>(registry, "boost",
                           {"A boost::concurrent_node_map for each type", engine::ImplementationKind::peer});
}
