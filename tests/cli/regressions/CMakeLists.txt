foreach(side base head unoptimised)
  stressprim_add_plugin(gate_${side} two_versions.cpp NO_TWIN)
  set_target_properties(gate_${side} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/plugins")
endforeach()
target_compile_definitions(gate_head PRIVATE HEAD_VERSION)
target_compile_options(gate_unoptimised PRIVATE -O0)

stressprim_python_tests()
