set(model_sources model.cpp model_text.cpp programs.cpp)
list(TRANSFORM model_sources PREPEND "${PROJECT_SOURCE_DIR}/scenarios/lazy_config/")
stressprim_unit_test(lazy_config_contract_test
  SOURCES contract_test.cpp model_test.cpp ${model_sources}
  LIBRARIES nlohmann_json::nlohmann_json stressprim_check)
stressprim_test_peers(lazy_config_contract_test lazy_config atomic_shared_ptr urcu)

stressprim_python_tests()
