stressprim_unit_test(check_test
  SOURCES linearizability_test.cpp porcupine_test.cpp programs_test.cpp
  LIBRARIES stressprim_check nlohmann_json::nlohmann_json)
