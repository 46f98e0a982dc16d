#include <stressprim/scenarios/cache/peers/rocksdb.hpp>
#include <stressprim/scenarios/cache/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  constexpr auto peer = engine::ImplementationKind::peer;
  cache::add<cache::HyperClockAdapter>(registry, "rocksdb-hyperclock",
                                       {"RocksDB's lock-free HyperClockCache; no single flight", peer});
  cache::add<cache::RocksDbLruAdapter>(registry, "rocksdb-lru", {"RocksDB's sharded LRUCache; no single flight", peer});
}
