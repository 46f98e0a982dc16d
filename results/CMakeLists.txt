file(GLOB sources CONFIGURE_DEPENDS *.cpp exporters/*.cpp)
add_library(stressprim_results STATIC ${sources})
target_include_directories(stressprim_results PUBLIC "${STRESSPRIM_INCLUDE_DIR}")
target_link_libraries(stressprim_results PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

install(FILES report.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/stressprim")
