# It solves the equations of the examples, with the harness of the tests on several parts.
cementite_add_tests(blocks blocks_test.cpp)
target_include_directories(test_blocks PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(test_blocks PRIVATE test_parts_support)
