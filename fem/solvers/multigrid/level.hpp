#pragma once

// One level of the multigrid cycle: its operator A, its smoother and its work vectors.

#include <optional>
#include <vector>

#include "cementite/fem/solvers/amg_options.hpp"
#include "cementite/fem/solvers/multigrid/row_properties.hpp"
#include "cementite/fem/solvers/multigrid/vertex_patches.hpp"

namespace cementite::detail {

template <class T>
class Level {
 public:
  /// A level with a stored matrix, which is kept in float if `single` is set.
  Level(NodeMap nodes, const BlockMatrix& A, const RowProperties& rows, bool single);

  /// A matrix-free level with `width` unknowns per node. K must outlive the level.
  Level(NodeMap nodes, int width, const LinearOperator<T>& K, const RowProperties& rows);

  /// Makes W the sum of the patches' inverses, in place of the row weights.
  void set_patches(VertexPatches<T> patches);

  /// Computes the smoother's coefficients. `spectral_bound` is an upper bound on the eigenvalues of
  /// W A, where W holds the row weights. If `spectral_bound` is infinite, Lanczos iteration
  /// estimates it.
  void make_smoother(Smoother smoother, int sweeps, double spectral_bound);

  [[nodiscard]] const IndexMap& nodes() const { return *nodes_; }
  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] GlobalIndex n_owned() const { return GlobalIndex{nodes_->n_owned()} * width_; }
  [[nodiscard]] bool has_entries() const { return operator_ == nullptr; }

  /// The number of sweeps that `smooth` makes.
  [[nodiscard]] int sweeps() const { return static_cast<int>(steps_.size()); }

  /// Allocates an uninitialised vector, [local node][unknown], with room for the ghosts.
  [[nodiscard]] DeviceArray<T> make_vector() const;

  /// Updates the ghosts of x, computes A x and stores it as `update` prescribes. On a matrix-free
  /// level, x must be `solution` or `scratch`.
  void multiply(const DeviceArray<T>& x, const Update<T>& update) const;

  /// Applies the smoother to A x = b. Each sweep writes into `other` and then swaps the two
  /// handles, so x always names the result. With `from_zero`, the old values of x are ignored, and
  /// the first sweep works in place without a swap.
  void smooth(const T* b, DeviceArray<T>& x, DeviceArray<T>& other, bool from_zero) const;

  /// Computes t = W r, and stores it as `update` prescribes, which has no weights of its own.
  void relax(const T* r, const T* x, Update<T> update) const;

  DeviceArray<T> solution, scratch;

 private:
  // The coefficients of one sweep: x += momentum (x - previous x) + length W (b - A x).
  struct Step {
    T momentum, length;
  };

  NodeMap nodes_;
  int width_;
  CycleMatrix matrix_;
  const LinearOperator<T>* operator_ = nullptr;  // null if the matrix is stored
  // On a matrix-free level, the Vectors behind `solution`, `scratch` and the product. The pointer
  // is shared so that a copy of the level refers to the same storage as its copied handles.
  std::shared_ptr<std::vector<Vector<T>>> vectors_;
  DeviceArray<T> weights_;  // [owned row]: the diagonal of W
  std::optional<VertexPatches<T>> patches_;
  DeviceArray<T> residual_;  // for the patches
  std::vector<Step> steps_;
};

}  // namespace cementite::detail
