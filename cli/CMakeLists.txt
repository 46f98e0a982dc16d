find_package(CLI11 REQUIRED)
find_package(benchmark REQUIRED)

# The child's side of the protocol, which the explorer shares.
add_library(stressprim_serve STATIC channel.cpp serve.cpp)
target_link_libraries(stressprim_serve PUBLIC stressprim_engine fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(REMOVE_ITEM sources build_info.cpp channel.cpp serve.cpp)
add_library(stressprim_cli STATIC ${sources})
target_link_libraries(stressprim_cli PRIVATE stressprim_serve stressprim_stress benchmark::benchmark CLI11::CLI11)
set_target_properties(stressprim_cli PROPERTIES UNITY_BUILD_BATCH_SIZE 24)

# Nothing in this folder is timed, and CLI11 and nlohmann-json take three times as long to compile optimised.
target_compile_options(stressprim_cli PRIVATE -O0)
target_compile_options(stressprim_serve PRIVATE -O0)

# The linker keeps the first copy of an inline function that it meets, so the optimised objects must come first.
add_executable(stressprim build_info.cpp)
foreach(layer stress check engine results)
  target_sources(stressprim PRIVATE $<TARGET_OBJECTS:stressprim_${layer}>)
endforeach()
target_link_libraries(stressprim PRIVATE stressprim_cli stressprim_engine)

add_custom_target(stressprim_commit
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.h"
          -P "${PROJECT_SOURCE_DIR}/cmake/stamp_commit.cmake"
  BYPRODUCTS commit.h VERBATIM)
string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
set(flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${configuration}}")
if(STRESSPRIM_SANITIZE)
  string(APPEND flags " -fsanitize=${STRESSPRIM_SANITIZE}")
endif()
if(STRESSPRIM_PORTABLE)
  string(APPEND flags " -DSTRESSPRIM_PORTABLE")
endif()
string(STRIP "${flags}" flags)
string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" flags "${flags}")
set_source_files_properties(build_info.cpp PROPERTIES
  OBJECT_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/commit.h"
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}"
  COMPILE_DEFINITIONS "STRESSPRIM_VERSION=\"${PROJECT_VERSION}\";STRESSPRIM_FLAGS=\"${flags}\";\
STRESSPRIM_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
