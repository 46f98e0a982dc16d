add_executable(stressprim-explorer main.cpp)
target_link_libraries(stressprim-explorer PRIVATE stressprim_exploration stressprim_serve fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(stressprim-explorer PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${STRESSPRIM_MODULE_DIR}")
install(TARGETS stressprim-explorer RUNTIME DESTINATION "${STRESSPRIM_MODULE_DIR}")
