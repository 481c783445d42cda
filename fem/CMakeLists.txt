foreach(folder elements grid readers linalg dofs assembly solvers post io optimization)
  add_subdirectory(${folder})
endforeach()
