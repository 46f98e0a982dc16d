stressprim_python_tests()
