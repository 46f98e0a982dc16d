if(NOT TARGET stressprim_exploration)
  return()
endif()

stressprim_python_tests()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(counting_library SHARED library.cpp)
stressprim_add_plugin(known plugin.cpp NO_TWIN)
stressprim_add_plugin(known_head plugin.cpp NO_TWIN)
target_compile_definitions(known_head PRIVATE HEAD_VERSION)
stressprim_add_plugin(calls_library unseen.cpp NO_TWIN)
target_link_libraries(calls_library PRIVATE counting_library)
foreach(plugin known known_head calls_library)
  target_compile_options(${plugin} PRIVATE -O0)  # it is not timed, and its instrumented build has a level of its own
  set_target_properties(${plugin}.contention PROPERTIES EXCLUDE_FROM_ALL OFF)
endforeach()

add_executable(contending program.cpp)
stressprim_instrument(contending)
