# Installs the build, moves the prefix, then builds and runs the tutorial from an outside project.
# Takes SOURCE, BUILD, WORK, GENERATOR and COMPILER.

function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY "${WORK}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE "${WORK}")
file(MAKE_DIRECTORY "${WORK}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${WORK}/installed")
file(RENAME "${WORK}/installed" "${WORK}/moved")

file(GLOB includes RELATIVE "${WORK}/moved/include" "${WORK}/moved/include/*")
if(NOT includes STREQUAL "cementite;cementite.hpp")
  message(FATAL_ERROR "the include path gains more than cementite and cementite.hpp: ${includes}")
endif()

# The package must find its Kokkos unaided.
unset(ENV{Kokkos_ROOT})
file(COPY "${SOURCE}/examples/heat/tutorial.cpp" "${CMAKE_CURRENT_LIST_DIR}/outside/CMakeLists.txt"
     DESTINATION "${WORK}/project")
run("${CMAKE_COMMAND}" -S project -B build -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}"
    "-DCMAKE_PREFIX_PATH=${WORK}/moved" -DCMAKE_BUILD_TYPE=Release)
run("${CMAKE_COMMAND}" --build build)

execute_process(COMMAND "${WORK}/build/tutorial" WORKING_DIRECTORY "${WORK}"
                OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "108\\.8286" OR NOT EXISTS "${WORK}/heat.vtu")
  message(FATAL_ERROR "the tutorial wrote no heat.vtu, or printed a wrong result: ${output}")
endif()
file(REMOVE_RECURSE "${WORK}")
