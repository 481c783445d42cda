#pragma once

// The direct solver for a distributed matrix. This header needs no Kokkos.

#include "cementite/fem/linalg/host_rows.hpp"
#include "cementite/fem/solvers/direct/direct.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Gathers the matrix on rank 0, which factorises it and solves. The functions are those of
/// Factors, but collective: each rank passes and receives its own rows, with global column numbers.
class GatheredFactors {
 public:
  explicit GatheredFactors(Communicator ranks) : ranks_(std::move(ranks)) {}

  Factored factorise(HostRows<double> rows, std::vector<std::vector<double>> null_space,
                     double epsilon, double max_work);
  [[nodiscard]] std::vector<double> solve(std::vector<double> rhs) const;
  [[nodiscard]] std::string description() const;

 private:
  Communicator ranks_;
  Factors factors_;
};

}  // namespace cementite::detail
