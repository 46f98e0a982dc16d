stressprim_unit_test(state_vector_scenarios_test
  SOURCES contract_test.cpp model_test.cpp workloads_test.cpp
  LIBRARIES stressprim::plugin stressprim_test_support)
stressprim_test_peers(state_vector_scenarios_test state_vector tbb)
