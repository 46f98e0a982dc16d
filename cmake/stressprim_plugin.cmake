include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/stressprim_contention.cmake")

# stressprim_add_plugin(NAME SOURCE... [NO_TWIN])
#
# Builds NAME.so and, beside it, the instrumented NAME.explore.so that `explore` loads. Libraries, include directories
# and options given to the target NAME afterwards reach both, and the target NAME.contention, which is built on demand.
function(stressprim_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_TWIN" "" "")
  add_library(${name} MODULE ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Set as a property, which leaves the caller free to use either signature of target_link_libraries.
  set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES stressprim::plugin)
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
  # With no build type CMake would not optimise, and the plugin would be compared with code that is.
  target_compile_options(${name} PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
  # Otherwise an unrelated edit can move a short loop across a cache line, which changes its speed by a fifth.
  target_compile_options(${name} PRIVATE -falign-functions=64 -falign-loops=64)
  # Otherwise GCC stops inlining once a file has grown by 40%, so that one implementation's speed depends on what else
  # the file holds. The instrumented copies are not timed.
  set(is_timed "$<STREQUAL:$<TARGET_PROPERTY:NAME>,${name}>")
  target_compile_options(${name} PRIVATE "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,${is_timed}>:--param=inline-unit-growth=200>")
  # The explorer stands in for ThreadSanitizer's runtime, so a build that has a sanitizer cannot be explored.
  if(NOT STRESSPRIM_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    if(NOT arg_NO_TWIN)
      _stressprim_add_twin(${name})
    endif()
    _stressprim_add_contention_build(${name})
  endif()
endfunction()
