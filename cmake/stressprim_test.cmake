include_guard(GLOBAL)

# stressprim_add_test(PLUGIN [DURATION 5s] [COMMANDS stress explore] [ARGS more options...])
#
# Registers the CTest tests PLUGIN.stress and PLUGIN.explore for a target of stressprim_add_plugin. Each leaves its
# report, PLUGIN.stress.json or PLUGIN.explore.json, in the current binary directory. Only a pass passes.
function(stressprim_add_test plugin)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DURATION" "COMMANDS;ARGS")
  if(arg_UNPARSED_ARGUMENTS OR NOT TARGET ${plugin})
    message(FATAL_ERROR "stressprim_add_test takes a plugin's target, then DURATION, COMMANDS or ARGS: ${ARGV}")
  endif()
  if(NOT arg_COMMANDS)
    set(arg_COMMANDS stress explore)
  endif()
  if(arg_DURATION)
    list(APPEND arg_ARGS --duration ${arg_DURATION})
  endif()
  foreach(command IN LISTS arg_COMMANDS)
    add_test(NAME ${plugin}.${command}
             COMMAND stressprim::stressprim ${command} ${arg_ARGS} --plugin $<TARGET_FILE:${plugin}>
                     -o ${plugin}.${command}.json)
    set_tests_properties(${plugin}.${command} PROPERTIES LABELS stressprim PROCESSORS 2)
  endforeach()
endfunction()
