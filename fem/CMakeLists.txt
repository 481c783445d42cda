foreach(folder elements grid readers linalg dofs assembly solvers post io)
  add_subdirectory(${folder})
endforeach()
