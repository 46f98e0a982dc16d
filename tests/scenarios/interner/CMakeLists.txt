set(folder "${PROJECT_SOURCE_DIR}/scenarios/interner")
stressprim_unit_test(interner_scenarios_test
  SOURCES contract_test.cpp model_test.cpp workloads_test.cpp "${folder}/model.cpp" "${folder}/generator.cpp"
  LIBRARIES stressprim::plugin)
foreach(peer tbb libcuckoo mlir)
  if(TARGET interner_${peer}_library)
    string(TOUPPER ${peer} macro)
    target_link_libraries(interner_scenarios_test PRIVATE interner_${peer}_library)
    target_compile_definitions(interner_scenarios_test PRIVATE HAVE_${macro})
  endif()
endforeach()
