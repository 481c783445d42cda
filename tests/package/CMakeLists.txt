# The route that builds the library once more takes Debian's serial Kokkos, if that is installed.
find_path(SERIAL_KOKKOS_DIR KokkosConfig.cmake NO_DEFAULT_PATH
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/Kokkos)
set(kokkos ${Kokkos_DIR})
if(SERIAL_KOKKOS_DIR)
  set(kokkos ${SERIAL_KOKKOS_DIR})
endif()

foreach(route install archive fetch)
  add_test(NAME package_${route}
           COMMAND ${CMAKE_COMMAND} -DROUTE=${route} -DSOURCE=${PROJECT_SOURCE_DIR}
                   -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DFLAGS=${CMAKE_CXX_FLAGS}
                   -DKOKKOS=${kokkos} "-DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/starter_test.cmake)
  set_tests_properties(package_${route} PROPERTIES ENVIRONMENT "${thread_environment}")
endforeach()
# It takes longest, so let it start first.
set_tests_properties(package_fetch PROPERTIES COST 1000 TIMEOUT 7200
                     SKIP_REGULAR_EXPRESSION "this test needs git")
