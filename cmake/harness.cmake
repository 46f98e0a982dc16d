# Settings shared by every target of the harness.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the layout of an installation, so the program finds its modules the same way in both.
set(STRESSPRIM_MODULE_DIR lib/stressprim)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Looking for warnings takes time, so only a build that would stop at one does.
if(STRESSPRIM_WERROR)
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror)
  # GCC 12 gives false alarms of this kind inside std::optional.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
# GCC otherwise spends a fifteenth of its time collecting its own garbage, to save a fifth of its memory.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>)
# Clang 19 blames us for what libstdc++ 12's own stable_sort calls.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
if(STRESSPRIM_SANITIZE)
  add_compile_options(-fsanitize=${STRESSPRIM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${STRESSPRIM_SANITIZE})
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tl-expected REQUIRED)

include("${CMAKE_CURRENT_LIST_DIR}/optional.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/stressprim_plugin.cmake")

# For code that is never timed: its headers are parsed once, and it is optimised only lightly. The linker may give timed
# code this target's copy of an inline function, so -O0 will not do. Most of GCC's time at -O1 goes into inlining large
# functions, so that is limited; small ones are still inlined.
function(stressprim_untimed target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  set(less_inlining -fno-inline-functions-called-once --param=max-inline-insns-single=8)
  target_compile_options(${target} PRIVATE
                         "$<$<NOT:$<CONFIG:Debug>>:-O1;$<$<CXX_COMPILER_ID:GNU>:${less_inlining}>>")
endfunction()

# For untimed code that also has no loop worth optimising. -Og still inlines small functions.
function(stressprim_cold target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
endfunction()

# stressprim_add_module(NAME SOURCE... [PEER] [NO_TWIN])
#
# A plugin that ships with the program, which loads it without being told to.
function(stressprim_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PEER" "" "")
  set(directory "${STRESSPRIM_MODULE_DIR}")
  if(arg_PEER)
    string(APPEND directory /peers)
  endif()
  stressprim_add_plugin(${name} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${directory}")
  install(TARGETS ${name} LIBRARY DESTINATION "${directory}")
  if(TARGET ${name}_twin)
    install(FILES $<TARGET_FILE:${name}_twin> DESTINATION "${directory}")  # as a file, which --strip leaves alone
  endif()
  if(TARGET ${name}.contention)
    install(FILES $<TARGET_FILE:${name}.contention> DESTINATION "${directory}" OPTIONAL)
    if(STRESSPRIM_CONTENTION AND NOT arg_PEER)
      set_target_properties(${name}.contention PROPERTIES EXCLUDE_FROM_ALL OFF)
    endif()
  endif()
endfunction()
