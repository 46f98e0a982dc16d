stressprim_unit_test(spsc_queue_core_test
  SOURCES block_queue_test.cpp pacer_test.cpp spsc_queue_test.cpp
  LIBRARIES stressprim_test_support)
