stressprim_unit_test(cache_core_test
  SOURCES cache_test.cpp eviction_test.cpp spares_test.cpp
  LIBRARIES stressprim_test_support)
