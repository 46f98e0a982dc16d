file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stressprim_results STATIC ${sources})
target_include_directories(stressprim_results PUBLIC "${STRESSPRIM_INCLUDE_DIR}")
target_link_libraries(stressprim_results PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(stressprim_results PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

install(FILES report/report.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/stressprim")
