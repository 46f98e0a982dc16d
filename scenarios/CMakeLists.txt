# The headers that plugins are written against.
add_library(stressprim_plugin INTERFACE)
add_library(stressprim::plugin ALIAS stressprim_plugin)
set_target_properties(stressprim_plugin PROPERTIES EXPORT_NAME plugin)
target_link_libraries(stressprim_plugin INTERFACE stressprim::core)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" *.hpp)
list(FILTER headers INCLUDE REGEX "^scenarios/[^/]+/(plugin\\.hpp|detail/)")
stressprim_install_headers(stressprim_plugin ${headers})

add_subdirectory(engine)
add_subdirectory(check)
add_subdirectory(explore)
add_subdirectory(runner)

foreach(primitive spsc_queue cache state_vector lazy_config interner)
  add_subdirectory(${primitive})
endforeach()
