set(model_sources model.cpp model_text.cpp programs.cpp)
list(TRANSFORM model_sources PREPEND "${PROJECT_SOURCE_DIR}/scenarios/lazy_config/")
stressprim_unit_test(lazy_config_contract_test
  SOURCES contract_test.cpp model_test.cpp ${model_sources}
  LIBRARIES nlohmann_json::nlohmann_json stressprim_check)
if(TARGET PkgConfig::URCU)
  target_link_libraries(lazy_config_contract_test PRIVATE PkgConfig::URCU)
  target_compile_definitions(lazy_config_contract_test PRIVATE STRESSPRIM_TEST_URCU)
endif()
target_compile_definitions(lazy_config_contract_test PRIVATE $<$<BOOL:${STRESSPRIM_PEERS}>:STRESSPRIM_TEST_PEERS>)

stressprim_python_tests()
