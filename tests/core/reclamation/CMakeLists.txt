# A library with its own copy of every inline variable, as a user's may have.
add_library(reclamation_other_library SHARED other_library.cpp)
target_link_libraries(reclamation_other_library PRIVATE stressprim::core)
target_link_options(reclamation_other_library PRIVATE LINKER:-Bsymbolic)
set_target_properties(reclamation_other_library PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(reclamation_loaded_library MODULE loaded_library.cpp)
target_link_libraries(reclamation_loaded_library PRIVATE stressprim::core)
target_compile_options(reclamation_loaded_library PRIVATE -O0)
set_target_properties(reclamation_loaded_library PROPERTIES CXX_VISIBILITY_PRESET hidden)

stressprim_unit_test(reclamation_test SOURCES reclamation_test.cpp LIBRARIES reclamation_other_library ${CMAKE_DL_LIBS})
target_compile_definitions(reclamation_test PRIVATE LOADED_LIBRARY="$<TARGET_FILE:reclamation_loaded_library>")
add_dependencies(reclamation_test reclamation_loaded_library)
