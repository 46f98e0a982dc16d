stressprim_unit_test(state_vector_scenarios_test
  SOURCES contract_test.cpp model_test.cpp workloads_test.cpp
  LIBRARIES stressprim::plugin stressprim_test_support)
if(TARGET state_vector_tbb)
  find_package(TBB REQUIRED)
  target_link_libraries(state_vector_scenarios_test PRIVATE TBB::tbb)
  target_compile_definitions(state_vector_scenarios_test PRIVATE WITH_TBB)
endif()
