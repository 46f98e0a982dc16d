stressprim_unit_test(spsc_queue_scenarios_test
  SOURCES contract_test.cpp model_test.cpp workloads_test.cpp "${PROJECT_SOURCE_DIR}/scenarios/spsc_queue/model.cpp"
  LIBRARIES stressprim::plugin stressprim_test_support)
stressprim_test_peers(spsc_queue_scenarios_test spsc_queue moodycamel tbb)
