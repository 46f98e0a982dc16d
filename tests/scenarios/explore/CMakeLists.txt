stressprim_python_tests()

stressprim_add_plugin(tally plugins/tally.cpp)
target_link_options(tally PRIVATE LINKER:--build-id)  # a test passes it off as its own twin
stressprim_add_plugin(asserting plugins/asserting.cpp)
target_link_libraries(asserting PRIVATE GTest::gtest)

if(NOT TARGET stressprim_exploration)
  return()
endif()

stressprim_add_plugin(deep plugins/deep.cpp)
stressprim_add_plugin(locked_parser plugins/locked_parser.cpp)
target_link_libraries(locked_parser PRIVATE stressprim::core)

set(samples samples/litmus.cpp samples/correct.cpp samples/broken.cpp samples/rare.cpp samples/system.cpp
            samples/threads.cpp samples/recipe.cpp)
stressprim_add_plugin(explore_samples ${samples})
set_target_properties(explore_samples PROPERTIES EXCLUDE_FROM_ALL ON)

stressprim_unit_test(explore_test SOURCES exhaustive_test.cpp runtime_test.cpp LIBRARIES stressprim_exploration)
target_compile_definitions(explore_test PRIVATE SAMPLES_TWIN="$<TARGET_FILE:explore_samples_twin>")
add_dependencies(explore_test explore_samples_twin)

set(abseil_flag "")
if(TARGET stressprim_abseil_hooks)
  set(abseil_flag -DSTRESSPRIM_TEST_ABSEIL)
  # Later releases of Abseil deprecate the forms that earlier ones have.
  target_compile_options(explore_samples PRIVATE ${abseil_flag} -Wno-deprecated-declarations)
  target_compile_options(explore_test PRIVATE ${abseil_flag})
endif()

# Clang calls other hooks than GCC does, so the same samples are built with it too, where both use the same libraries.
find_program(STRESSPRIM_CLANG clang++-19)
if(STRESSPRIM_CLANG AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER MATCHES "^/usr/")
  _stressprim_instrument_flags(Clang compile_flags)
  list(TRANSFORM samples PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  add_custom_command(OUTPUT clang_samples.explore.so
    COMMAND "${STRESSPRIM_CLANG}" -std=c++20 -shared -fPIC -fvisibility=hidden -Wl,-Bsymbolic ${abseil_flag}
            -DSTRESSPRIM_EXPLORE "-I${STRESSPRIM_INCLUDE_DIR}" ${compile_flags} ${samples} -o clang_samples.explore.so
    DEPENDS ${samples} samples/sample.hpp VERBATIM)
  add_custom_target(explore_clang_samples ALL DEPENDS clang_samples.explore.so)
  add_test(NAME explore_test_with_clang COMMAND explore_test)
  set_tests_properties(explore_test_with_clang PROPERTIES
                       ENVIRONMENT "SAMPLES_TWIN=${CMAKE_CURRENT_BINARY_DIR}/clang_samples.explore.so")
endif()

# Of these only the twin is built, which a test pairs with tally.so.
function(stressprim_other_twin name source definition)
  stressprim_add_plugin(${name} ${source})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON COMPILE_DEFINITIONS ${definition})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
add_library(uninstrumented_static STATIC plugins/uninstrumented.cpp)
add_library(uninstrumented_shared SHARED plugins/uninstrumented.cpp)
stressprim_other_twin(tally_mended plugins/tally.cpp MENDED)
stressprim_other_twin(unseen_static plugins/unseen.cpp LIBRARY uninstrumented_static)
stressprim_other_twin(unseen_beside_googletest plugins/unseen.cpp LIBRARY uninstrumented_static GTest::gtest)
target_link_options(unseen_beside_googletest PRIVATE -u_ZN7testing8UnitTest11GetInstanceEv)
stressprim_other_twin(unseen_shared plugins/unseen.cpp LIBRARY uninstrumented_shared)
