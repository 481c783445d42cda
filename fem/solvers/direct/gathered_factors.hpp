#pragma once

// This header needs no Kokkos.

#include "cementite/fem/linalg/host_rows.hpp"
#include "cementite/fem/solvers/direct/direct.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Factors of a matrix whose rows lie on several ranks. Rank 0 gathers it and does the work. All
/// ranks call each function together, with their own rows.
class GatheredFactors {
 public:
  explicit GatheredFactors(Communicator ranks) : ranks_(std::move(ranks)) {}

  Factored factorise(HostRows<double> rows, std::vector<std::vector<double>> null_space,
                     double epsilon, double most_work);
  [[nodiscard]] std::vector<double> solve(std::vector<double> rhs) const;
  [[nodiscard]] std::string description() const;

 private:
  Communicator ranks_;
  Factors factors_;
};

}  // namespace cementite::detail
