#pragma once

// Eigen's sparse direct solvers. This header needs neither Eigen nor Kokkos.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// The factors of one matrix after another. While the pattern stays, so does its analysis.
class Factors {
 public:
  Factors();
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;
  ~Factors();

  /// Of a matrix in plain CSR. False if, apart from the independent vectors of `null_space`, it is
  /// singular to within `epsilon`, the precision in which its entries were made.
  bool factorise(std::span<const GlobalIndex> offsets, std::span<const Index> columns,
                 std::span<const double> values, std::vector<std::vector<double>> null_space,
                 double epsilon);

  /// With a null space, one of the solutions.
  [[nodiscard]] std::vector<double> solve(std::span<const double> rhs) const;

  /// "sparse LDLT" or "sparse LU".
  [[nodiscard]] std::string description() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite::detail
