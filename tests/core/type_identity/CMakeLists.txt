add_library(type_identity_library SHARED library.cpp)
target_link_libraries(type_identity_library PRIVATE stressprim::core nlohmann_json::nlohmann_json)
target_compile_options(type_identity_library PRIVATE -O0)
set_target_properties(type_identity_library PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

stressprim_unit_test(type_identity_test SOURCES type_identity_test.cpp
                     LIBRARIES type_identity_library nlohmann_json::nlohmann_json)
