# Builds and runs a copy of the starter project outside the checkout. ROUTE says how it gets Cementite:
# from an `install` or an `archive` that has been moved, or by a `fetch` from a git repository.
# It also takes SOURCE, BUILD, GENERATOR, COMPILER, LAUNCHER, FLAGS and KOKKOS.

find_program(git git)
if(ROUTE STREQUAL "fetch" AND NOT git)
  message("this test needs git")
  return()
endif()

# The folder has the same name in each run, so that ccache finds its objects again.
string(MD5 key "${BUILD}")
execute_process(COMMAND mktemp --dry-run OUTPUT_VARIABLE scratch COMMAND_ERROR_IS_FATAL ANY)
cmake_path(REPLACE_FILENAME scratch cementite-${ROUTE}-${key} OUTPUT_VARIABLE work)
file(REMOVE_RECURSE "${work}")
execute_process(COMMAND mkdir -m 700 "${work}" COMMAND_ERROR_IS_FATAL ANY)

function(fail message)
  file(REMOVE_RECURSE "${work}")
  message(FATAL_ERROR "${message}")
endfunction()

function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY "${work}" RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    fail("${ARGV}: ${status}\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

if(ROUTE STREQUAL "fetch")
  foreach(entry CMakeLists.txt cementite.hpp cmake core parallel fem)
    file(COPY "${SOURCE}/${entry}" DESTINATION "${work}/origin")
  endforeach()
  run("${git}" init -b main origin)
  run("${git}" -C origin add .)
  run("${git}" -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false
      commit -m copy)
  file(COPY "${SOURCE}/examples/starter" DESTINATION "${work}")
  # Without optimization and the large optional libraries, for a short test.
  set(options "-DCEMENTITE_URL=file://${work}/origin" "-DKokkos_DIR=${KOKKOS}"
              -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG -DCMAKE_DISABLE_FIND_PACKAGE_PETSc=ON
              -DCMAKE_DISABLE_FIND_PACKAGE_MUMPS=ON
              -DCMAKE_DISABLE_FIND_PACKAGE_VTK=ON)
else()
  if(ROUTE STREQUAL "install")
    run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${work}/Cementite-installed")
  else()
    get_filename_component(tools "${CMAKE_COMMAND}" DIRECTORY)
    run("${tools}/cpack" --config "${BUILD}/CPackConfig.cmake" -B "${work}/packed")
    file(GLOB archive "${work}/packed/*.tar.gz")
    run("${CMAKE_COMMAND}" -E tar xf "${archive}")
    file(REMOVE_RECURSE "${work}/packed")
  endif()
  file(GLOB prefix "${work}/Cementite-*")
  file(RENAME "${prefix}" "${work}/moved")

  file(GLOB includes RELATIVE "${work}/moved/include" "${work}/moved/include/*")
  if(NOT includes STREQUAL "cementite;cementite.hpp")
    fail("the include path gains more than cementite and cementite.hpp: ${includes}")
  endif()
  if(EXISTS "${BUILD}/bin/heat")
    run("${work}/moved/bin/heat" --cells 2 --output none)
  endif()
  file(COPY "${work}/moved/share/cementite/starter" DESTINATION "${work}")
  unset(ENV{Kokkos_ROOT}) # the package must find its Kokkos unaided
  set(options "-DCMAKE_PREFIX_PATH=${work}/moved")
endif()

set(ENV{CMAKE_CXX_COMPILER_LAUNCHER} "${LAUNCHER}")
run("${CMAKE_COMMAND}" -E compare_files starter/main.cpp "${SOURCE}/examples/heat/tutorial.cpp")
run("${CMAKE_COMMAND}" -S starter -B build -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}"
    "-DCMAKE_CXX_FLAGS=${FLAGS}" ${options})
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
run("${CMAKE_COMMAND}" --build build --parallel ${cores})
run("${work}/build/driver")
if(NOT output MATCHES "108\\.8286" OR NOT EXISTS "${work}/heat.vtu")
  fail("the driver wrote no heat.vtu, or printed a wrong result: ${output}")
endif()
file(REMOVE_RECURSE "${work}")
