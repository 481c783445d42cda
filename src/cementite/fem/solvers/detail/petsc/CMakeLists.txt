target_sources(cementite PRIVATE petsc.cpp)

# A target of its own, so that no other source sees PETSc's headers. It does not link to PETSc,
# which library.cpp loads on first use.
add_library(cementite_petsc OBJECT)
target_compile_features(cementite_petsc PRIVATE cxx_std_20)
target_include_directories(cementite_petsc PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_sources(cementite PRIVATE $<TARGET_OBJECTS:cementite_petsc>)
if(PETSc_FOUND)
  target_sources(cementite_petsc PRIVATE causes.cpp iteration.cpp ksp.cpp library.cpp objects.cpp
                                         solve_options.cpp)
  target_include_directories(cementite_petsc SYSTEM PRIVATE ${PETSc_INCLUDE_DIRS})
  target_link_libraries(cementite_petsc PRIVATE MPI::MPI_CXX)
  target_link_libraries(cementite PRIVATE ${CMAKE_DL_LIBS})

  # Debian's folder is a link, which may later point to a PETSc with other types.
  cmake_path(GET PETSc_LIBRARY PARENT_PATH petsc_folder)
  cmake_path(GET PETSc_LIBRARY FILENAME petsc_file)
  file(REAL_PATH "${petsc_folder}" petsc_folder)
  target_compile_definitions(cementite_petsc
                             PRIVATE CEMENTITE_PETSC_LIBRARY="${petsc_folder}/${petsc_file}")
else()
  target_sources(cementite_petsc PRIVATE no_petsc.cpp)
endif()
