stressprim_add_module(state_vector module.cpp)
stressprim_add_module(state_vector_faults faults/module.cpp)

if(STRESSPRIM_PEERS)
  find_package(TBB REQUIRED)
  stressprim_add_module(state_vector_tbb peers/tbb.cpp PEER)
  target_link_libraries(state_vector_tbb PRIVATE TBB::tbb)
endif()
