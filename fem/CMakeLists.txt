foreach(folder elements grid readers linalg dofs assembly solvers post io adjoint optimization)
  add_subdirectory(${folder})
endforeach()
