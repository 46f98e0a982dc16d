stressprim_unit_test(spsc_queue_scenarios_test
  SOURCES contract_test.cpp model_test.cpp workloads_test.cpp "${PROJECT_SOURCE_DIR}/scenarios/spsc_queue/model.cpp"
  LIBRARIES stressprim::plugin stressprim_test_support)
if(TARGET spsc_queue_moodycamel)
  target_include_directories(spsc_queue_scenarios_test SYSTEM PRIVATE "${READERWRITERQUEUE_INCLUDE_DIR}")
  target_compile_definitions(spsc_queue_scenarios_test PRIVATE WITH_MOODYCAMEL)
endif()
if(TARGET spsc_queue_tbb)
  find_package(TBB REQUIRED)
  target_link_libraries(spsc_queue_scenarios_test PRIVATE TBB::tbb)
  target_compile_definitions(spsc_queue_scenarios_test PRIVATE WITH_TBB)
endif()
# GCC takes the sources of a unity build for headers, where a type from an anonymous namespace would be a mistake.
target_compile_options(spsc_queue_scenarios_test PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
