add_library(test_parts_support STATIC)
cementite_sources(test_parts_support forms.cpp parts.cpp)
target_link_libraries(test_parts_support PUBLIC test_main)
cementite_precompile(test_parts_support REUSE_FROM test_main)

cementite_add_tests(parts checkpoint_test.cpp constraints_test.cpp grid_test.cpp model_test.cpp
                    output_test.cpp problems_test.cpp quartic_points_test.cpp reads_test.cpp
                    refine_test.cpp ties_test.cpp transport_test.cpp ../dofs/meshes.cpp)
target_link_libraries(test_parts PRIVATE test_parts_support)
foreach(n 2 7)
  cementite_add_mpi_test(parts_on_${n}_ranks ${n} test_parts)
endforeach()

add_executable(released_checkpoint released_checkpoint.cpp)
target_link_libraries(released_checkpoint PRIVATE Cementite::fem)
cementite_precompile(released_checkpoint REUSE_FROM cementite_fem)
foreach(devices 0 0,0,0)
  add_test(NAME released_checkpoint_on_${devices}
           COMMAND released_checkpoint read ${PROJECT_SOURCE_DIR}/tests/data/checkpoint-v1-released.ckpt)
  set_tests_properties(released_checkpoint_on_${devices} PROPERTIES ENVIRONMENT
                       CEMENTITE_DEVICES=${devices})
endforeach()
