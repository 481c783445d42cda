add_library(test_meshes STATIC meshes.cpp)
target_link_libraries(test_meshes PUBLIC test_fixtures)
cementite_add_tests(constraints constraints_test.cpp)
