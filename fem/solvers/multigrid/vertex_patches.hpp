#pragma once

// Additive Schwarz relaxation on vertex patches. A patch has the nodes inside the cells round one
// vertex. Solving for them together relaxes the motions that keep the volume, which a point
// smoother hardly touches in a nearly incompressible solid.

#include "cementite/fem/solvers/multigrid/unknowns.hpp"

namespace cementite::detail {

/// Returns whether A is the stiffness of a solid of order 2, of which a fifth or more has a
/// Poisson's ratio above about 0.49. At a higher order, patches would take too much memory.
bool needs_patches(const Unknowns& unknowns, const BlockMatrix& A);

template <class T>
class VertexPatches {
 public:
  /// Inverts A on each patch. `parents` is the pattern of the interpolation from the `n_vertices`
  /// local vertices, and a patch has the owned nodes of one of its columns. `unit` is the size of
  /// A's entries.
  VertexPatches(const ExecutionSpace& space, const BlockMatrix& A, const Graph& parents,
                Index n_vertices, double unit);

  /// Computes t = W r, the sum of the patches' solutions, and stores it as `update` prescribes,
  /// with `x` as the vector of its `self` term.
  void apply(const T* r, const T* x, const Update<T>& update) const;

 private:
  ExecutionSpace space_;
  int width_;
  double unit_;
  Graph parents_;
  Graph members_;                     // the nodes of each patch
  DeviceArray<Index> places_;         // [entry of parents_]: its entry of members_
  DeviceArray<GlobalIndex> offsets_;  // [patch + 1]: into the inverses
  DeviceArray<float> inverses_;       // times the unit; symmetric
  DeviceArray<T> loads_, solutions_;  // [entry of members_][unknown]
};

}  // namespace cementite::detail
