# libFuzzer programs, which scripts/fuzz.sh builds and runs.
if(NOT STRESSPRIM_SANITIZE MATCHES fuzzer)
  return()
endif()

set(cache "${PROJECT_SOURCE_DIR}/scenarios/cache")
set(cli "${PROJECT_SOURCE_DIR}/cli")
add_executable(fuzz_traces traces.cpp "${cache}/trace_reader.cpp" "${cache}/csv_reader.cpp")
add_executable(fuzz_configs configs.cpp)
add_executable(fuzz_reports reports.cpp)
add_executable(fuzz_suites suites.cpp
  "${cli}/output.cpp" "${cli}/selection_text.cpp" "${cli}/streams.cpp" "${cli}/suite.cpp" "${cli}/terminal.cpp")
foreach(parser traces configs reports suites)
  target_link_libraries(fuzz_${parser} PRIVATE stressprim_engine fmt::fmt nlohmann_json::nlohmann_json)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
