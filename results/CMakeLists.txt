add_library(stressprim_results STATIC
  files.cpp histogram.cpp json_document.cpp json_writer.cpp report.cpp report_reader.cpp report_writer.cpp statistics.cpp units.cpp)
target_include_directories(stressprim_results PUBLIC "${STRESSPRIM_INCLUDE_DIR}")
target_link_libraries(stressprim_results PUBLIC nlohmann_json::nlohmann_json PRIVATE fmt::fmt)
