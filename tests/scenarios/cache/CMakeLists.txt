set(cache_sources model.cpp programs.cpp trace_reader.cpp csv_reader.cpp)
list(TRANSFORM cache_sources PREPEND "${PROJECT_SOURCE_DIR}/scenarios/cache/")
stressprim_unit_test(cache_scenarios_test
  SOURCES contract_test.cpp hit_ratio_test.cpp model_test.cpp trace_reader_test.cpp workloads_test.cpp ${cache_sources}
  LIBRARIES stressprim_engine stressprim_check stressprim_test_support nlohmann_json::nlohmann_json)
# It replays some twenty million requests.
set_source_files_properties(hit_ratio_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(TARGET cache_rocksdb)
  target_include_directories(cache_scenarios_test SYSTEM PRIVATE "${ROCKSDB_INCLUDE_DIR}")
  target_link_libraries(cache_scenarios_test PRIVATE "${ROCKSDB_LIBRARY}")
  target_compile_definitions(cache_scenarios_test PRIVATE WITH_ROCKSDB)
endif()
if(TARGET cache_tbb)
  find_package(TBB REQUIRED)
  target_link_libraries(cache_scenarios_test PRIVATE TBB::tbb)
  target_compile_definitions(cache_scenarios_test PRIVATE WITH_TBB)
endif()
