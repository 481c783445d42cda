cementite_add_tests(post integrate_test.cpp)
target_link_libraries(test_post PRIVATE test_meshes)
