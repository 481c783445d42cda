cementite_add_tests(views assignment_test.cpp host_memory_test.cpp)
