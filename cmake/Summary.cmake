# Prints what is on and what each part adds, and tells the scripts what this build holds.

function(cementite_report name enabled adds cure)
  if(enabled)
    message(STATUS "  on   ${name}: ${adds}")
  else()
    message(STATUS "  off  ${name}: ${adds} (${cure})")
  endif()
endfunction()

# Appends the executables of a folder and all below it to the list `programs`.
function(cementite_collect_programs folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      list(APPEND programs ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    if(NOT child STREQUAL "${PROJECT_SOURCE_DIR}/tests")
      cementite_collect_programs("${child}")
    endif()
  endforeach()
  set(programs "${programs}" PARENT_SCOPE)
endfunction()

if(Kokkos_ENABLE_CUDA)
  set(back_end Cuda)
elseif(Kokkos_ENABLE_OPENMP)
  set(back_end OpenMP)
elseif(Kokkos_ENABLE_THREADS)
  set(back_end Threads)
else()
  set(back_end Serial)
endif()

set(programs "")
cementite_collect_programs("${PROJECT_SOURCE_DIR}")
list(SORT programs)
list(JOIN programs " " program_names)
file(WRITE "${PROJECT_BINARY_DIR}/programs.txt" "${program_names}\n")
file(WRITE "${PROJECT_BINARY_DIR}/back-end.txt" "${back_end}\n")

if(TARGET heat)
  set(have_heat ON)
endif()
message(STATUS "Cementite ${PROJECT_VERSION}, ${CMAKE_BUILD_TYPE}, ${back_end} back end")
message(STATUS "  Kokkos: ${Kokkos_DIR}")
cementite_report(CUDA "${Kokkos_ENABLE_CUDA}" "set-up, assembly and iterative solves on the GPU"
                 "set Kokkos_ROOT to a Kokkos with CUDA")
cementite_report(OpenMP "${Kokkos_ENABLE_OPENMP}" "all CPU cores, in a build without CUDA"
                 "set Kokkos_ROOT to a Kokkos with OpenMP")
cementite_report("Eigen ${Eigen3_VERSION}" ON "the sparse direct solver" "")
cementite_report(examples "${CEMENTITE_BUILD_EXAMPLES}" "example programs"
                 "-DCEMENTITE_BUILD_EXAMPLES=ON")
cementite_report("CLI11, nlohmann-json" "${have_heat}" "the heat command"
                 "needs examples, libcli11-dev and nlohmann-json3-dev")
cementite_report(benchmarks "${CEMENTITE_BUILD_BENCHMARKS}" "benchmark programs"
                 "-DCEMENTITE_BUILD_BENCHMARKS=ON")
cementite_report(GoogleTest "${CEMENTITE_BUILD_TESTS}" "the tests" "-DCEMENTITE_BUILD_TESTS=ON")
cementite_report(-Werror "${CEMENTITE_WERROR}" "warnings as errors" "-DCEMENTITE_WERROR=ON")
message(STATUS "  Programs: ${program_names}")
