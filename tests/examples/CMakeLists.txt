if(TARGET heat)
  find_package(nlohmann_json REQUIRED)
  # It only starts other programs, so it needs no Kokkos.
  add_executable(test_examples)
  cementite_sources(test_examples accuracy_test.cpp inverse_test.cpp
                               elasticity_test.cpp heat_flows_test.cpp heat_test.cpp
                               homogenization_test.cpp loads_test.cpp maxwell_test.cpp
                               launchers_test.cpp model_test.cpp modes_test.cpp nonlinear_test.cpp
                               parts_test.cpp programs_test.cpp research_test.cpp tools_test.cpp
                               tutorials_test.cpp adaptive_test.cpp topology_test.cpp tied_test.cpp)
  target_link_libraries(test_examples PRIVATE test_fixtures GTest::gtest_main
                                              nlohmann_json::nlohmann_json)
  target_compile_options(test_examples PRIVATE -O0)
  target_compile_definitions(test_examples
                             PRIVATE CEMENTITE_HEATMAPS="${PROJECT_SOURCE_DIR}/tools/fabric/heatmaps.py")
  if(SUNDIALS_FOUND)
    target_compile_definitions(test_examples PRIVATE CEMENTITE_HAVE_SUNDIALS)
  endif()
  if(TARGET hardening)
    target_compile_definitions(test_examples PRIVATE CEMENTITE_HAVE_NLOPT)
    add_dependencies(test_examples hardening)
  endif()
  add_dependencies(test_examples fillet inverse_conductivity)
  add_test(NAME examples COMMAND test_examples --gtest_filter=-*/Ranks)
  # Ranks that yield their core to another test wait a whole time slice for each message.
  add_test(NAME examples_on_ranks COMMAND test_examples --gtest_filter=*/Ranks)
  set_tests_properties(examples_on_ranks PROPERTIES PROCESSORS 7)
  if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
    set_tests_properties(examples examples_on_ranks PROPERTIES ENVIRONMENT
                         "${mpi_environment};CEMENTITE_TEST_MPIRUN=${MPIEXEC_EXECUTABLE}")
  endif()
  cementite_add_example(failing_driver failing_driver.cpp)
  add_dependencies(test_examples dg_heat elasticity elastodynamics failing_driver heat homogenization
                   hyperelasticity incompressible_elasticity modes plasticity reduced_heat stokes
                   tutorial advection_diffusion cahn_hilliard thermoelasticity thick_pipe
                   buckling navier_stokes porous_media ginzburg_landau linear_shell
                   phase_field_fracture reactive_surface snap_through stress_homogenization
                   taylor_bar unsteady_flow helmholtz incompressible_hyperelasticity
                   topology topology_optimization cavity darcy magnetostatics waveguide
                   l_shape moving_source notched_bar cementite-fabric cementite-place)
endif()

add_test(NAME scripts COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/scripts_test.sh)

if(MPI_CXX_FOUND)
  add_executable(guest guest.cpp)
  target_link_libraries(guest PRIVATE Cementite::cementite MPI::MPI_CXX)
endif()
cementite_add_mpi_test(guest 3 guest)

if(TARGET cuda_kernel)
  add_test(NAME cuda_kernel COMMAND cuda_kernel)
  set_tests_properties(cuda_kernel PROPERTIES PASS_REGULAR_EXPRESSION "\\|u\\| = 108.8286397"
                                              FAIL_REGULAR_EXPRESSION "error")
else()
  cementite_add_skipped_test(cuda_kernel "needs a Kokkos with CUDA")
endif()

# The benchmark checks each result, and fails if one is wrong.
if(TARGET benchmark)
  add_test(NAME benchmark COMMAND benchmark --scale 0.1 --repeats 1 --json -)
endif()
cementite_add_python_test(benchmark_plot plot_test.py)
set_tests_properties(benchmark_plot PROPERTIES SKIP_REGULAR_EXPRESSION "needs python3")
if(TARGET benchmark_parts)
  add_test(NAME benchmark_parts COMMAND benchmark_parts --scale 0.04 --repeats 1 --json -)
  set_tests_properties(benchmark_parts PROPERTIES ENVIRONMENT "CEMENTITE_DEVICES=0,0")
endif()
if(TARGET benchmark_explicit)
  add_test(NAME benchmark_explicit COMMAND benchmark_explicit --scale 0.075 --json -)
endif()
if(TARGET benchmark_adapt)
  add_test(NAME benchmark_adapt COMMAND benchmark_adapt --scale 0.08 --repeats 1 --json -)
endif()
if(TARGET benchmark_adjoint)
  add_test(NAME benchmark_adjoint COMMAND benchmark_adjoint --scale 0.08 --repeats 1 --json -)
endif()
if(TARGET benchmark_ams)
  add_test(NAME benchmark_ams COMMAND benchmark_ams --scale 0.15 --repeats 1 --json -)
  set_tests_properties(benchmark_ams PROPERTIES ENVIRONMENT "${mpi_environment}")
endif()
if(TARGET benchmark_gemm)
  add_test(NAME benchmark_gemm COMMAND benchmark_gemm --scale 0.05 --repeats 1 --json -)
  set_tests_properties(benchmark_gemm PROPERTIES ENVIRONMENT "${mpi_environment}")
endif()
if(TARGET benchmark_read)
  add_test(NAME benchmark_read COMMAND benchmark_read --millions 0.01 --no-gmsh)
endif()
