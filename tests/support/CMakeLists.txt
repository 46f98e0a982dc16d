# Tests that include support/failing_allocation.hpp link with this. The other helpers are headers alone.
add_library(stressprim_test_support OBJECT failing_allocation.cpp)
target_include_directories(stressprim_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
foreach(operator _Znwm _Znam)
  foreach(form "" St11align_val_t RKSt9nothrow_t St11align_val_tRKSt9nothrow_t)
    target_link_options(stressprim_test_support INTERFACE LINKER:--wrap=${operator}${form})
  endforeach()
endforeach()

stressprim_unit_test(support_test SOURCES support_test.cpp LIBRARIES stressprim_test_support)
