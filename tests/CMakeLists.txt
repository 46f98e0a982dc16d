find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Debian's matplotlib and pytest are seen only by Debian's own interpreter.
find_program(STRESSPRIM_PYTHON python3 HINTS /usr/bin REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

# A GoogleTest program. Its sources may include "support/..." and read STRESSPRIM_TEST_DATA, which may be empty.
function(stressprim_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE stressprim::core GTest::gtest_main rapidcheck ${arg_LIBRARIES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_definitions(${name} PRIVATE STRESSPRIM_TEST_DATA="${STRESSPRIM_TEST_DATA}")
  # Tests check behaviour, never speed, and optimising them would double the time of a build.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# Gives a test the library of each of the primitive's peers that was built, and a macro such as WITH_TBB.
function(stressprim_test_peers test primitive)
  foreach(peer IN LISTS ARGN)
    if(TARGET ${primitive}_${peer})
      string(TOUPPER ${peer} macro)
      target_link_libraries(${test} PRIVATE ${primitive}_${peer}::library)
      target_compile_definitions(${test} PRIVATE WITH_${macro})
    endif()
  endforeach()
endfunction()

# One CTest test for each test_*.py of the calling folder. conftest.py has the fixtures.
function(stressprim_python_tests)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/tests" test_*.py)
  foreach(file IN LISTS files)
    add_test(NAME ${file} COMMAND "${STRESSPRIM_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider ${file}
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests")
    set_tests_properties(${file} PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in " ENVIRONMENT
      "STRESSPRIM_BUILD=${PROJECT_BINARY_DIR};STRESSPRIM_TEST_DATA=${STRESSPRIM_TEST_DATA};STRESSPRIM_SANITIZE=${STRESSPRIM_SANITIZE}")
  endforeach()
endfunction()

file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CMakeLists.txt)
list(REMOVE_ITEM folders CMakeLists.txt)
list(FILTER folders EXCLUDE REGEX "/projects/")  # projects of their own, which tests build
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
