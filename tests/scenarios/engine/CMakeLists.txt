stressprim_unit_test(engine_test
  SOURCES catalog_test.cpp disturbance_test.cpp lines_test.cpp machine_test.cpp pass_test.cpp quantities_test.cpp
          random_test.cpp workers_test.cpp
  LIBRARIES stressprim_engine)
