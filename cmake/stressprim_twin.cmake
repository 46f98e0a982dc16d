include_guard(GLOBAL)

# The target NAME_twin: NAME's sources with ThreadSanitizer's instrumentation but without its runtime.
function(_stressprim_add_twin name)
  set(twin ${name}_twin)
  get_target_property(sources ${name} SOURCES)
  add_library(${twin} MODULE ${sources})
  set_target_properties(${twin} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # By the end of the caller's directory, NAME has all the settings that it will get.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _stressprim_finish_twin [[${name}]])")
endfunction()

function(_stressprim_finish_twin name)
  set(twin ${name}_twin)
  set_target_properties(${twin} PROPERTIES OUTPUT_NAME ${name})
  foreach(property SOURCES INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES LINK_LIBRARIES
                   LINK_DIRECTORIES LINK_OPTIONS LIBRARY_OUTPUT_DIRECTORY OUTPUT_NAME CXX_STANDARD)
    get_target_property(value ${name} ${property})
    if(value)
      set_property(TARGET ${twin} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  set_target_properties(${twin} PROPERTIES SUFFIX .explore.so)
  target_compile_definitions(${twin} PRIVATE STRESSPRIM_EXPLORE)
  target_compile_options(${twin} PRIVATE -fsanitize=thread -O1 -g1 $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endfunction()
