cementite_add_tests(parts parts.cpp forms.cpp checkpoint_test.cpp constraints_test.cpp grid_test.cpp
                    output_test.cpp problems_test.cpp transport_test.cpp ../dofs/meshes.cpp)
foreach(n 2 7)
  cementite_add_mpi_test(parts_on_${n}_ranks ${n} test_parts)
endforeach()
