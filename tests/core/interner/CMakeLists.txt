add_library(interner_test_library SHARED library.cpp)
target_link_libraries(interner_test_library PRIVATE stressprim::core)
set_target_properties(interner_test_library PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

stressprim_unit_test(interner_core_test SOURCES interner_test.cpp library_test.cpp
                     LIBRARIES interner_test_library stressprim_test_support)
