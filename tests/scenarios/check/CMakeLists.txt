stressprim_unit_test(check_test
  SOURCES linearizability_test.cpp porcupine_test.cpp programs_test.cpp rounds_test.cpp watchdog_test.cpp
  LIBRARIES stressprim_stress nlohmann_json::nlohmann_json)
