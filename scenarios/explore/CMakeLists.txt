# The hooks take the place of a sanitizer's runtime, so the two cannot be in one program.
if(STRESSPRIM_SANITIZE)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(capstone REQUIRED IMPORTED_TARGET capstone)
find_package(absl QUIET)

# Always optimised, since every access to memory of the code under test comes through these. Guards of statics are hooks
# themselves, and switching fibers would trip a shadow stack.
function(stressprim_hook_library name)
  add_library(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${STRESSPRIM_MODULE_DIR}")
  target_link_libraries(${name} PRIVATE stressprim::plugin)
  target_compile_options(${name} PRIVATE -O2 -U_FORTIFY_SOURCE -fno-semantic-interposition -fno-threadsafe-statics -fplt
                         $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-fcf-protection=none>)
  if(NOT ARGV1 STREQUAL OBJECT)
    install(TARGETS ${name} LIBRARY DESTINATION "${STRESSPRIM_MODULE_DIR}")
  endif()
endfunction()

# Objects rather than an archive: nothing in a program refers to a hook.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" graph/*.cpp hooks/*.cpp runtime/*.cpp
     simulation/*.cpp)
list(REMOVE_ITEM sources hooks/abseil.cpp)
stressprim_hook_library(stressprim_explore_runtime OBJECT ${sources})
target_link_libraries(stressprim_explore_runtime INTERFACE ${CMAKE_DL_LIBS})
target_link_options(stressprim_explore_runtime INTERFACE
                    LINKER:--export-dynamic "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hooks/exports.map")
# These tell their caller by the return address, so they must not be inlined into the runtime.
set_source_files_properties(hooks/allocation.cpp hooks/atomic_wait.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# What is loaded into a whole program. It answers to the name of GCC's ThreadSanitizer, and empty libraries to the
# runtime's other names.
stressprim_hook_library(stressprim-runtime MODULE program/confinement.cpp program/inside.cpp program/own_imports.cpp
                        program/snapshot.cpp program/standard_library.cpp program/versions.cpp)
# It defines members of std::string that the others instantiate.
set_source_files_properties(program/standard_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(stressprim-runtime PRIVATE stressprim_explore_runtime)
target_link_options(stressprim-runtime PRIVATE LINKER:-soname,libtsan.so.2 LINKER:-Bsymbolic LINKER:-z,now,-z,norelro)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(name libtsan.so.0 libclang_rt.tsan.so libclang_rt.tsan-${CMAKE_SYSTEM_PROCESSOR}.so)
  stressprim_hook_library(stressprim-as-${name} MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
  set_target_properties(stressprim-as-${name} PROPERTIES SUFFIX "")
  target_link_options(stressprim-as-${name} PRIVATE LINKER:-soname,${name})
  add_dependencies(stressprim-runtime stressprim-as-${name})
endforeach()

# Only for the explorer: a program that links this has its malloc, locks and clocks replaced.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp contention/*.cpp plugin/*.cpp)
add_library(stressprim_exploration STATIC ${sources}
  program/frameworks.cpp program/inspection.cpp program/launcher.cpp program/program_explorer.cpp)
stressprim_untimed(stressprim_exploration)
target_link_libraries(stressprim_exploration
  PUBLIC stressprim_explore_runtime $<TARGET_OBJECTS:stressprim_explore_runtime> stressprim_check stressprim_engine stressprim_symbols
  PRIVATE stressprim_describe PkgConfig::capstone fmt::fmt)
add_dependencies(stressprim_exploration stressprim-runtime)

if(absl_FOUND)
  stressprim_optional(abseil_hooks "${absl_VERSION}" hooks/abseil.cpp STATIC_LIBRARY absl::synchronization)
endif()
if(abseil_hooks_builds)
  stressprim_hook_library(stressprim_abseil_hooks OBJECT hooks/abseil.cpp)
  target_link_libraries(stressprim_abseil_hooks PUBLIC absl::synchronization)
  stressprim_hook_library(stressprim-abseil MODULE)
  target_link_libraries(stressprim-abseil PRIVATE stressprim_abseil_hooks)
  target_link_libraries(stressprim_exploration PUBLIC absl::synchronization $<TARGET_OBJECTS:stressprim_abseil_hooks>)
  add_dependencies(stressprim_exploration stressprim-abseil)
endif()
