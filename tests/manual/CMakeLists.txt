cementite_add_python_test(manual check_manual.py)

# The manual's code is only compiled.
add_library(manual_code OBJECT EXCLUDE_FROM_ALL passages.cpp)
target_compile_options(manual_code PRIVATE -O0 -Wno-unused)
if(NOT Kokkos_ENABLE_CUDA)
  target_compile_options(manual_code PRIVATE -fsyntax-only)
endif()
target_link_libraries(manual_code PRIVATE Cementite::cementite Eigen3::Eigen ${VTK_LIBRARIES})
if(VTK_FOUND)
  target_compile_definitions(manual_code PRIVATE CEMENTITE_HAVE_VTK)
endif()
set_target_properties(manual_code PROPERTIES EXPORT_COMPILE_COMMANDS OFF OPTIMIZE_DEPENDENCIES ON)
add_test(NAME manual_code COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target manual_code)
set_tests_properties(manual_code PROPERTIES RESOURCE_LOCK build)

if(TARGET reference)
  add_test(NAME reference
           COMMAND sh -c "\"$0\" --build . --target reference && grep -l FacetAssembler reference/annotated.html && grep -l element_matrices reference/*FacetAssembler.html && ! ls reference | grep detail"
                   ${CMAKE_COMMAND}
           WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  set_tests_properties(reference PROPERTIES RESOURCE_LOCK build)
else()
  cementite_add_skipped_test(reference "needs doxygen")
endif()
