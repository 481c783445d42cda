#pragma once

// Eigen's sparse direct solvers. This header needs neither Eigen nor Kokkos.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

enum class Factored { regular, singular, too_costly };

/// The factors of one matrix after another. While the pattern stays, so does its analysis.
class Factors {
 public:
  Factors();
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;
  ~Factors();

  /// Of a matrix in plain CSR. It is singular if, apart from the independent vectors of
  /// `null_space`, it is so to within `epsilon`, the precision in which its entries were made.
  /// `most_work` counts multiplications.
  Factored factorise(std::span<const GlobalIndex> offsets, std::span<const Index> columns,
                     std::span<const double> values, std::vector<std::vector<double>> null_space,
                     double epsilon, double most_work);

  /// With a null space, one of the solutions.
  [[nodiscard]] std::vector<double> solve(std::span<const double> rhs) const;

  /// "sparse LDLT" or "sparse LU".
  [[nodiscard]] std::string description() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite::detail
