cementite_add_tests(parallel context_test.cpp)
