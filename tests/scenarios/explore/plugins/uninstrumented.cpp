int uninstrumented_function() { return 0; }
