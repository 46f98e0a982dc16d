find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(REMOVE_ITEM sources explore/explorer_main.cpp)
add_library(stressprim_runner STATIC ${sources})
target_link_libraries(stressprim_runner PUBLIC stressprim_engine fmt::fmt
                      PRIVATE stressprim_describe stressprim_stress stressprim_symbols Threads::Threads)
stressprim_cold(stressprim_runner)

if(TARGET stressprim_exploration)
  # The child's side of the protocol is compiled again here, which is quicker than a library of its own.
  add_executable(stressprim-explorer explore/explorer_main.cpp process/channel.cpp process/messages.cpp
                 process/serve.cpp)
  target_link_libraries(stressprim-explorer PRIVATE stressprim_exploration fmt::fmt)
  set_target_properties(stressprim-explorer PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${STRESSPRIM_MODULE_DIR}")
  stressprim_cold(stressprim-explorer)
  install(TARGETS stressprim-explorer RUNTIME DESTINATION "${STRESSPRIM_MODULE_DIR}")
endif()

# What build_info.cpp says. With flags of its own it is left out of unity builds, so a commit recompiles it alone.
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
