stressprim_add_module(cache module.cpp model.cpp programs.cpp trace_reader.cpp csv_reader.cpp)
stressprim_add_module(cache_faults faults/module.cpp)

if(STRESSPRIM_PEERS)
  # RocksDB's own CMake package asks for the headers of every compression library that it was built with.
  find_path(ROCKSDB_INCLUDE_DIR rocksdb/cache.h)
  find_library(ROCKSDB_LIBRARY rocksdb)
  if(ROCKSDB_INCLUDE_DIR AND ROCKSDB_LIBRARY)
    stressprim_add_module(cache_rocksdb peers/rocksdb.cpp PEER)
    target_include_directories(cache_rocksdb SYSTEM PRIVATE "${ROCKSDB_INCLUDE_DIR}")
    target_link_libraries(cache_rocksdb PRIVATE "${ROCKSDB_LIBRARY}")
  endif()

  find_package(TBB REQUIRED)
  stressprim_add_module(cache_tbb peers/tbb.cpp PEER)
  target_link_libraries(cache_tbb PRIVATE TBB::tbb)
endif()
