foreach(route install archive fetch)
  add_test(NAME package_${route}
           COMMAND ${CMAKE_COMMAND} -DROUTE=${route} -DSOURCE=${PROJECT_SOURCE_DIR}
                   -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DFLAGS=${CMAKE_CXX_FLAGS}
                   -DKOKKOS=${Kokkos_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/starter_test.cmake)
endforeach()
# It builds the library once more, so let it start first.
set_tests_properties(package_fetch PROPERTIES COST 1000 TIMEOUT 7200
                     SKIP_REGULAR_EXPRESSION "this test needs git")
