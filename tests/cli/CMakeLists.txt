# Plugins that the tests load from <build>/tests/plugins.
foreach(plugin misbehaving other_version no_plugin duplicate)
  stressprim_add_plugin(${plugin} plugins/${plugin}.cpp NO_TWIN)
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/plugins")
endforeach()

stressprim_python_tests()
