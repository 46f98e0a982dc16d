include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(tl-expected)

include("${CMAKE_CURRENT_LIST_DIR}/stressprim-targets.cmake")
if(TARGET stressprim::plugin)
  include("${CMAKE_CURRENT_LIST_DIR}/stressprim_plugin.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/stressprim_test.cmake")
endif()
