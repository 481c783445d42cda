#pragma once

// The auxiliary-space preconditioner of Hiptmair and Xu (SIAM J. Numer. Anal. 45, 2007), for edge
// and face elements. What a point smoother leaves of such a field is the sum of a derivative of
// potentials and of a smooth vector field. Both are nodal problems that multigrid can solve, except
// that the potentials of a face element in 3D are an edge element, which is split in its turn.

#include <vector>

#include "cementite/fem/solvers/multigrid/auxiliary/transfers.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"

namespace cementite::detail {

/// The coarse correction of the cycle of an edge or a face field.
template <class T>
class AuxiliarySpaces {
 public:
  /// Plans the spaces for the pattern `A`.
  AuxiliarySpaces(const Unknowns& fine, const Graph& A, const AmgOptions& options);

  /// Computes the Galerkin matrices of A, and their hierarchies. See coarse_magnitudes for the last
  /// argument.
  void update(const BlockMatrix& A, const RowProperties& rows,
              const DeviceArray<double>& magnitudes);

  /// Corrects x for A x = b on the field's `level`. Overwrites `residual`.
  void correct(const Level<T>& level, const T* b, const DeviceArray<T>& x,
               const DeviceArray<T>& residual) const;

  /// The number of matrix entries of all the spaces' levels.
  [[nodiscard]] double entries() const;

 private:
  struct Space {
    AuxiliaryTransfer planned;
    Hierarchy<T> hierarchy;
    Transfer<T> transfer = {};
  };

  std::vector<Space> spaces_;  // the vector fields, and then the potentials
};

}  // namespace cementite::detail
