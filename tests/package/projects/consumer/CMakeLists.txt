# Uses stressprim::core alone: fetched if REPOSITORY is set, and otherwise from an installation.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

foreach(harness_dependency CLI11 TBB benchmark fmt BZip2 PkgConfig GTest)
  set(CMAKE_DISABLE_FIND_PACKAGE_${harness_dependency} ON)
endforeach()

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(stressprim GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${COMMIT}")
  FetchContent_MakeAvailable(stressprim)
else()
  find_package(stressprim REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE stressprim::core)
