include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/stressprim_instrument.cmake")

# The target NAME_twin: NAME's sources with ThreadSanitizer's instrumentation but without its runtime.
function(_stressprim_add_twin name)
  _stressprim_add_copy(${name} ${name}_twin)
  # NAME carries the twin's build id, so that the twin of another build is never explored in its place.
  _stressprim_stamp(${name} ${name}_twin twin)
  # By the end of the caller's directory, NAME has all the settings that it will get.
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL _stressprim_finish_copy [[${name}]] [[${name}_twin]] .explore.so STRESSPRIM_EXPLORE)")
endfunction()

function(_stressprim_add_copy name copy)
  get_target_property(sources ${name} SOURCES)
  add_library(${copy} MODULE ${sources})
  set_target_properties(${copy} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Gives `target` a section with the build id of `other`. The section has a name that llvm-strip keeps.
function(_stressprim_stamp target other section)
  add_dependencies(${target} ${other})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:${other}>)
  set(id "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${other}.$<CONFIG>.id")
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND "${CMAKE_OBJCOPY}" -O binary --only-section=.note.gnu.build-id $<TARGET_FILE:${other}> "${id}"
    COMMAND "${CMAKE_OBJCOPY}" "--add-section=.gnu.warning.stressprim_${section}=${id}" $<TARGET_FILE:${target}>)
endfunction()

function(_stressprim_finish_copy name copy suffix macro)
  set_target_properties(${copy} PROPERTIES OUTPUT_NAME ${name})
  foreach(property SOURCES INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES LINK_LIBRARIES
                   LINK_DIRECTORIES LINK_OPTIONS LIBRARY_OUTPUT_DIRECTORY OUTPUT_NAME CXX_STANDARD PRECOMPILE_HEADERS)
    get_target_property(value ${name} ${property})
    if(value)
      set_property(TARGET ${copy} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  set_target_properties(${copy} PROPERTIES SUFFIX ${suffix})
  _stressprim_instrument_flags(${CMAKE_CXX_COMPILER_ID} compile_flags)
  # The explorer loads the plugin too, and the loader would give the two one copy of each exported inline static.
  target_compile_options(${copy} PRIVATE -D${macro} ${compile_flags} $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  target_link_options(${copy} PRIVATE LINKER:--build-id)
endfunction()
