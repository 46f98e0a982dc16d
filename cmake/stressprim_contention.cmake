include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/stressprim_twin.cmake")

# The target NAME.contention: NAME's sources, instrumented, with their timed loops and real sizes. It is not built by
# default. NAME records how to build it, and `stressprim contention` does that when it first needs it.
function(_stressprim_add_contention_build name)
  set(copy ${name}.contention)
  _stressprim_add_copy(${name} ${copy})
  set_target_properties(${copy} PROPERTIES EXCLUDE_FROM_ALL ON)
  # The copy carries NAME's build id, so that it never stands in for another build.
  target_link_options(${name} PRIVATE LINKER:--build-id)
  _stressprim_stamp(${copy} ${name} origin)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _stressprim_finish_contention_build [[${name}]])")
endfunction()

function(_stressprim_finish_contention_build name)
  set(copy ${name}.contention)
  _stressprim_finish_copy(${name} ${copy} .contention.so STRESSPRIM_CONTENTION)
  target_compile_options(${copy} PRIVATE -g2)  # for the names of fields
  get_target_property(is_opaque ${name} _STRESSPRIM_OPAQUE)
  if(NOT is_opaque)
    set(recipe "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${copy}.$<CONFIG>.recipe")
    file(GENERATE OUTPUT "${recipe}"
         CONTENT "${CMAKE_COMMAND}\n${CMAKE_BINARY_DIR}\n$<CONFIG>\n${copy}\n$<TARGET_FILE:${copy}>\n")
    add_custom_command(TARGET ${name} POST_BUILD VERBATIM
      COMMAND "${CMAKE_OBJCOPY}" "--add-section=.gnu.warning.stressprim_recipe=${recipe}" $<TARGET_FILE:${name}>)
  endif()
endfunction()
