cementite_add_tests(core core_test.cpp tensors_test.cpp)
