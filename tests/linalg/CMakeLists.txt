cementite_add_tests(linalg linalg_test.cpp)
