# Compiles through ccache where it is found. -DCMAKE_CXX_COMPILER_LAUNCHER= turns this off.
# Kokkos's own launcher for nvcc must come directly before the compiler, so CUDA builds go without.
find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER
   AND NOT Kokkos_ENABLE_CUDA)
  # Precompiled headers need this sloppiness. In depend mode a miss costs no run of the preprocessor.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros
                                  ${CCACHE_PROGRAM})
endif()
