cementite_add_tests(vtu vtu_test.cpp)
cementite_add_tests(gmsh gmsh_test.cpp)
