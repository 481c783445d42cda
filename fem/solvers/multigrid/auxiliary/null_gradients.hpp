#pragma once

// The gradients that a curl-curl matrix maps to zero, as it does wherever it has no mass term, and
// the projection onto them.

#include <vector>

#include "cementite/fem/solvers/multigrid/auxiliary/transfers.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"

namespace cementite::detail {

/// The potentials of one edge field whose gradients are null vectors of K.
struct NullPotentials {
  int field;
  GlobalIndex count;
  DeviceArray<std::uint8_t> flags;  ///< [local node of potentials_of]: 1 for such a potential
};

/// Returns an entry for each of K's edge fields that has any. Collective.
template <class T>
std::vector<NullPotentials> find_null_potentials(const LinearOperator<T>& K);

/// Solves for the potentials x with G^T W G x = G^T y, where G is the discrete gradient and W a
/// symmetric positive definite matrix on the edge field.
class GradientProjection {
 public:
  /// Only the potentials that `kept` flags take part, or all if it is null.
  GradientProjection(const Unknowns& edges, const BlockMatrix& W, const NullPotentials* kept);

  /// Returns G x in the edge field's rows, and 0 in the others. Its error, squared in the norm of
  /// W, is about `squared_tolerance`, or as small as rounding allows.
  [[nodiscard]] Vector<double> gradient_for(const Vector<double>& y,
                                            double squared_tolerance) const;

 private:
  struct Factors;

  bool try_factors() const;
  void precondition(const Vector<double>& r, Vector<double>& z) const;

  Subsystem rows_;
  AuxiliaryTransfer transfer_;
  Hierarchy<double> hierarchy_;
  CycleMatrix G_, transposed_, laplacian_;
  std::shared_ptr<Factors> factors_;  // which replace multigrid once it has proved slow
};

/// Removes from loads what no solution can balance: the divergence of a current where the material
/// does not conduct, and the net current into each conductor.
class CurrentBalance {
 public:
  /// `weights`, [owned dof], are those of the Jacobi preconditioner.
  template <class T>
  CurrentBalance(const NullPotentials& null, const Vector<T>& weights);

  /// Changes f only outside the conductors, by the least amount in the norm of the weights.
  void apply(Vector<double>& f) const;

 private:
  Vector<double> outside_;    // 1 in the field's rows that a null potential reaches, and else 0
  Vector<double> stiffness_;  // the inverse weights there
  std::optional<GradientProjection> projection_;
};

/// Returns the largest entry of G^T f at a null potential, over the largest sum of the magnitudes
/// of its terms. Collective.
template <class T>
double relative_divergence(const NullPotentials& null, const Vector<T>& f);

}  // namespace cementite::detail
