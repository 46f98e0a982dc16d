# A library with its own copy of every inline variable, as a user's may have.
add_library(reclamation_other_library SHARED other_library.cpp)
target_link_libraries(reclamation_other_library PRIVATE stressprim::core)
target_link_options(reclamation_other_library PRIVATE LINKER:-Bsymbolic)
set_target_properties(reclamation_other_library PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

stressprim_unit_test(reclamation_test SOURCES reclamation_test.cpp LIBRARIES reclamation_other_library)
