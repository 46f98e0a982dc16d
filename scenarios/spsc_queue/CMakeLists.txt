stressprim_add_module(spsc_queue module.cpp model.cpp)
stressprim_add_module(spsc_queue_faults faults/module.cpp)

if(STRESSPRIM_PEERS)
  find_path(READERWRITERQUEUE_INCLUDE_DIR readerwriterqueue/readerwriterqueue.h)
  if(READERWRITERQUEUE_INCLUDE_DIR)
    stressprim_add_module(spsc_queue_moodycamel peers/moodycamel.cpp PEER)
    target_include_directories(spsc_queue_moodycamel SYSTEM PRIVATE "${READERWRITERQUEUE_INCLUDE_DIR}")
  endif()

  find_package(TBB REQUIRED)
  stressprim_add_module(spsc_queue_tbb peers/tbb.cpp PEER)
  target_link_libraries(spsc_queue_tbb PRIVATE TBB::tbb)
endif()
