# These objects do not link to PETSc, which library.cpp loads on first use.
cementite_add_objects(cementite_petsc cementite_fem)
if(PETSc_FOUND)
  cementite_sources(cementite_petsc causes.cpp iteration.cpp ksp.cpp library.cpp objects.cpp
                                    solve_options.cpp)
  target_include_directories(cementite_petsc SYSTEM PRIVATE ${PETSc_INCLUDE_DIRS})
  target_link_libraries(cementite_petsc PRIVATE MPI::MPI_CXX)
  target_link_libraries(cementite_fem PRIVATE ${CMAKE_DL_LIBS})

  # Debian's folder is a link, which may later point to a PETSc with other types.
  cmake_path(GET PETSc_LIBRARY PARENT_PATH petsc_folder)
  cmake_path(GET PETSc_LIBRARY FILENAME petsc_file)
  file(REAL_PATH "${petsc_folder}" petsc_folder)
  target_compile_definitions(cementite_petsc
                             PRIVATE CEMENTITE_PETSC_LIBRARY="${petsc_folder}/${petsc_file}")
else()
  cementite_sources(cementite_petsc no_petsc.cpp)
endif()
