stressprim_add_module(hash_map module.cpp)

if(STRESSPRIM_PEERS)
  stressprim_add_peer(hash_map_tbb peers/tbb.cpp VERSION ${TBB_VERSION} LIBRARIES TBB::tbb)

  find_package(libcuckoo QUIET)
  find_path(LIBCUCKOO_INCLUDE_DIR libcuckoo/cuckoohash_map.hh)
  if(LIBCUCKOO_INCLUDE_DIR)
    stressprim_add_peer(hash_map_libcuckoo peers/libcuckoo.cpp VERSION "${libcuckoo_VERSION}"
                        INCLUDES "${LIBCUCKOO_INCLUDE_DIR}")
  endif()

  stressprim_find_boost(version boost_dir)
  if(version VERSION_GREATER_EQUAL 1.87)
    stressprim_add_peer(hash_map_boost peers/boost.cpp VERSION ${version} INCLUDES "${boost_dir}")
  endif()

  stressprim_add_folly_peer(hash_map_folly peers/folly.cpp)
endif()
