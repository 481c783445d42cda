#pragma once

// What a run found, for people and for programs. This header needs no Kokkos.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace heat {

struct Report {
  std::string device;
  int ranks = 1;
  std::string elements;  ///< such as "hexahedron, order 1"
  std::int64_t cells = 0;
  std::int64_t ndofs = 0;
  std::int64_t nnz = 0;
  std::string solver;
  int iterations = 0;
  double residual = 0;
  double u_min = 0;
  double u_max = 0;
  double u_norm = 0;
  double u_integral = 0;
  std::string output;                                   ///< empty if no file was written
  std::vector<std::pair<std::string, double>> seconds;  ///< by phase, in order
};

std::string to_summary(const Report& report);
std::string to_json(const Report& report);

}  // namespace heat
