#pragma once

// An approximate inverse of a pressure's Schur complement S; see pressure_operators.hpp for the
// blocks. If F = viscosity * Laplacian + convection + sigma * mass, then up to its sign
//
//   S^-1 = (C + M / viscosity)^-1 + (sigma C + A)^-1 (sigma + N M^-1),
//
// where M, A and N are the pressure's mass matrix, Laplacian and convection. This is the pressure
// convection-diffusion preconditioner of Kay, Loghin and Wathen. Without convection it is that of
// Cahouet and Chabard, and with the first term alone, the fixed-stress split of poroelasticity.

#include <optional>

#include "cementite/fem/solvers/blocks/pressure_operators.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"

namespace cementite::detail {

template <class T>
class PressureSchur {
 public:
  /// `G` and `C` are the patterns of those blocks.
  PressureSchur(const Unknowns& velocity, const Unknowns& pressure, const Graph& G, const Graph& C,
                const AmgOptions& options);

  /// Computes the values. With `convective`, it adds the term in N, which is not symmetric. Returns
  /// the sign of S, or 0 if the fields are not coupled as in a saddle point.
  int update(const SaddlePointBlocks& given, bool convective);

  /// Returns |S|^-1 r, both indexed by position. The next call overwrites the result.
  [[nodiscard]] const T* apply(const T* r) const;

  /// Returns the terms in words, such as "mass and Laplacian".
  [[nodiscard]] std::string description() const;

 private:
  struct Convection {
    GalerkinPlan plan;
    BlockMatrix P, R;  // from the pressure's nodes to the velocity's, and back
    DeviceArray<T> x;  // M^-1 r, with the ghosts of N's columns
    CycleMatrix N = {};
  };

  void update_laplacian(const SaddlePointBlocks& blocks, double factor, double factor_of_C);
  void update_convection(const BlockMatrix& F, double unit);

  Unknowns velocity_, pressure_;
  AmgOptions options_;
  DeviceArray<double> integrals_, lumped_;  // of the velocity's shape functions
  DeviceArray<double> pressure_lumped_;
  BlockMatrix mass_;

  Graph G_;                       // with ghost rows
  NodeMap G_entries_, columns_;   // columns_ has the ghosts of G_ and of the Laplacian
  DeviceArray<Index> C_columns_;  // as columns_ numbers them
  Graph laplacian_graph_;

  Hierarchy<T> viscous_;
  std::optional<Hierarchy<T>> laplacian_;
  std::optional<Convection> convection_;
  bool has_laplacian_ = false;
  double sigma_ = 0;              // in the units of the Laplacian's scaling
  DeviceArray<double> diagonal_;  // of M / viscosity; 0 where the pressure is constrained
  double constant_energy_ = 0;    // 1^T S 1, if the constant needs a correction of its own
  DeviceArray<T> load_, result_;
};

}  // namespace cementite::detail
