cementite_add_tests(physics elasticity_test.cpp heat_test.cpp manufactured_test.cpp stock_test.cpp)
