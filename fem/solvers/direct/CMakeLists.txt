cementite_sources(cementite_host dense_solve.cpp direct_solver.cpp eigen_factors.cpp triplets.cpp)

# These objects do not link to MUMPS, which is loaded on first use.
cementite_add_objects(cementite_mumps cementite_fem)
if(MUMPS_FOUND)
  cementite_sources(cementite_mumps mumps_factors.cpp ordering.cpp)
  target_include_directories(cementite_mumps SYSTEM PRIVATE ${MUMPS_INCLUDE_DIR})
  target_link_libraries(cementite_mumps PRIVATE MPI::MPI_CXX)
  target_link_libraries(cementite_fem PRIVATE ${CMAKE_DL_LIBS})

  # The library's plain name is a link, which may later point to a version with another interface.
  file(REAL_PATH "${MUMPS_LIBRARY}" mumps_file)
  target_compile_definitions(cementite_mumps PRIVATE CEMENTITE_MUMPS_LIBRARY="${mumps_file}")
  if(METIS_FOUND)
    target_compile_definitions(cementite_mumps PRIVATE CEMENTITE_HAVE_METIS)
    target_include_directories(cementite_mumps SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  endif()
else()
  cementite_sources(cementite_mumps no_mumps.cpp)
endif()
