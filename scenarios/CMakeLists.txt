# The headers that plugins are written against.
add_library(stressprim_plugin INTERFACE)
add_library(stressprim::plugin ALIAS stressprim_plugin)
set_target_properties(stressprim_plugin PROPERTIES EXPORT_NAME plugin)
target_link_libraries(stressprim_plugin INTERFACE stressprim::core)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" *.hpp)
list(FILTER headers INCLUDE REGEX "^scenarios/[^/]+/(plugin\\.hpp|detail/)")
file(CONFIGURE OUTPUT "${STRESSPRIM_INCLUDE_DIR}/stressprim/describe.hpp"
     CONTENT "#pragma once\n\n#include <stressprim/scenarios/describe/plugin.hpp>\n")
stressprim_install_headers(stressprim_plugin describe.hpp ${headers})

add_subdirectory(engine)
add_subdirectory(symbols)
add_subdirectory(check)
add_subdirectory(describe)
add_subdirectory(explore)
add_subdirectory(runner)

# The models and scenarios of all primitives are one module, which compiles their common templates once. The JSON
# library is timed with the configs, so it is optimised in full.
file(GLOB sources CONFIGURE_DEPENDS */model*.cpp */programs.cpp */scenarios.cpp cache/*_reader.cpp
                                    hash_map/scripts.cpp)
list(FILTER sources EXCLUDE REGEX "/(check|describe)/[^/]+$")
add_library(stressprim_primitives OBJECT ${sources} primitives.cpp)
stressprim_untimed(stressprim_primitives)
add_library(stressprim_config_json OBJECT lazy_config/input.cpp lazy_config/json_library.cpp)
target_link_libraries(stressprim_config_json PRIVATE nlohmann_json::nlohmann_json)
stressprim_add_module(primitives NO_TWIN)
foreach(part stressprim_primitives stressprim_config_json)
  set_target_properties(${part} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${part} PUBLIC stressprim::plugin)
  target_link_libraries(primitives PRIVATE ${part})
endforeach()

# For `contention` the JSON library is instrumented, since it works under a config's lock. The scenarios are not.
function(_stressprim_instrument_config_json)
  get_target_property(sources stressprim_config_json SOURCES)
  set_property(TARGET primitives.contention PROPERTY SOURCES ${sources})
  set_property(TARGET primitives.contention PROPERTY LINK_LIBRARIES stressprim_primitives nlohmann_json::nlohmann_json)
endfunction()
if(TARGET primitives.contention)
  cmake_language(DEFER CALL _stressprim_instrument_config_json)
endif()

foreach(primitive spsc_queue cache state_vector lazy_config interner mpmc_queue hash_map lock)
  add_subdirectory(${primitive})
endforeach()
