#pragma once

// An interface to Eigen's sparse direct solvers. This header needs neither Eigen nor Kokkos.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// The outcome of a factorisation.
enum class Factored { regular, singular, too_costly };

/// Factorises a sequence of matrices, and reuses the symbolic analysis while the pattern of
/// nonzeros stays the same.
class Factors {
 public:
  Factors();
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;
  ~Factors();

  /// Factorises a matrix in scalar CSR format. `null_space` holds linearly independent null
  /// vectors, which are allowed for. Apart from those, the matrix counts as singular if its
  /// condition number exceeds about 1 / `epsilon`, the precision of its entries. It is too costly
  /// if it needs more than `max_work` multiplications. Throws a MemoryError if the factors do not
  /// fit.
  Factored factorise(std::span<const GlobalIndex> offsets, std::span<const Index> columns,
                     std::span<const double> values, std::vector<std::vector<double>> null_space,
                     double epsilon, double max_work);

  /// Solves with the last factorisation, which must be regular. With a null space, it returns one
  /// of the solutions.
  [[nodiscard]] std::vector<double> solve(std::span<const double> rhs) const;

  /// Returns "sparse LDLT" or "sparse LU".
  [[nodiscard]] std::string description() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite::detail
