cementite_add_tests(invariance problems.cpp in_time_test.cpp linear_test.cpp nonlinear_test.cpp
                    tracking_test.cpp)
target_link_libraries(test_invariance PRIVATE test_parts_support)
