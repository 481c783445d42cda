cementite_add_tests(stepping newmark_test.cpp newton_test.cpp theta_method_test.cpp)
