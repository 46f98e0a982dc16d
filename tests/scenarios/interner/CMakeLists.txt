set(folder "${PROJECT_SOURCE_DIR}/scenarios/interner")
stressprim_unit_test(interner_scenarios_test
  SOURCES contract_test.cpp model_test.cpp workloads_test.cpp "${folder}/model.cpp" "${folder}/generator.cpp"
  LIBRARIES stressprim::plugin)
stressprim_test_peers(interner_scenarios_test interner tbb libcuckoo mlir)
