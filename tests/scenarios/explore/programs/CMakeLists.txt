if(NOT TARGET stressprim_exploration)
  return()
endif()

stressprim_python_tests()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(counter SHARED counter.cpp)
add_library(loaded_later MODULE loaded_later.cpp)
add_executable(with_googletest correct.cpp broken.cpp libraries.cpp process.cpp system.cpp)
set_source_files_properties(libraries.cpp PROPERTIES COMPILE_OPTIONS -std=c++17 SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(with_googletest PRIVATE counter GTest::gtest_main)
add_dependencies(with_googletest loaded_later)  # found beside `counter`
add_executable(counted counted.cpp)
add_executable(loops loops.cpp)
stressprim_instrument(counter loaded_later with_googletest counted loops)
if(TARGET stressprim_abseil_hooks)
  find_package(absl REQUIRED)
  target_sources(with_googletest PRIVATE abseil.cpp)
  target_link_libraries(with_googletest PRIVATE absl::synchronization)
endif()

# One source serves both releases of Catch2, and doctest.
find_package(Catch2 REQUIRED)
find_package(doctest REQUIRED)
add_executable(with_catch named_tests.cpp)
target_link_libraries(with_catch PRIVATE Catch2::Catch2WithMain)
add_executable(with_doctest named_tests.cpp)
target_link_libraries(with_doctest PRIVATE doctest::doctest)
target_compile_definitions(with_doctest PRIVATE DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN)
stressprim_instrument(with_catch with_doctest)
foreach(program with_catch with_doctest)
  target_compile_options(${program} PRIVATE -O0)  # in half the time
endforeach()
