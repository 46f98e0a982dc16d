stressprim_add_module(spsc_queue module.cpp)

if(STRESSPRIM_PEERS)
  stressprim_add_peer(spsc_queue_tbb peers/tbb.cpp VERSION ${TBB_VERSION} LIBRARIES TBB::tbb)

  find_path(READERWRITERQUEUE_INCLUDE_DIR readerwriterqueue/readerwriterqueue.h)
  if(READERWRITERQUEUE_INCLUDE_DIR)
    stressprim_package_version(version readerwriterqueue libreaderwriterqueue-dev "${READERWRITERQUEUE_INCLUDE_DIR}")
    stressprim_add_peer(spsc_queue_moodycamel peers/moodycamel.cpp VERSION "${version}"
                        INCLUDES "${READERWRITERQUEUE_INCLUDE_DIR}")
  endif()

  stressprim_add_folly_peer(spsc_queue_folly peers/folly.cpp)
endif()
