#pragma once

// Periodic conditions, which a ConstraintHandler turns into multi-point constraints.

#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints/prescribed_value.hpp"

namespace cementite {
namespace detail {

/// A Tensor<N> whose size is known only at run time.
struct SquareMatrix {
  SquareMatrix() = default;

  template <int N>
  SquareMatrix(const Tensor<N>& tensor) : size(N) {
    for (int k = 0; k < N * N; ++k) entries.push_back(tensor[k / N][k % N]);
  }

  int size = 0;
  std::vector<double> entries;  ///< [row][column]
};

}  // namespace detail

/// Two facet sets or node sets with matching nodes. The dofs of the mirror depend on those of the
/// image.
struct PeriodicPair {
  std::string mirror;
  std::string image;

  /// A function that maps a point of the mirror to its image. The default is the translation
  /// between the bounding boxes of the two sets.
  detail::PrescribedValue map = {};

  /// A Tensor R with a row for each periodic component, such that u(mirror) = R u(image). The
  /// default is the identity.
  detail::SquareMatrix rotation = {};
};

/// Makes a continuous field periodic: `Periodic{"u", {{"left", "right"}, {"bottom", "top"}}}`. The
/// members are checked by `ConstraintHandler::add`.
struct Periodic {
  std::string field;
  std::vector<PeriodicPair> pairs;

  /// The components that are periodic. The default is all.
  std::vector<int> components = {};

  /// A function h of x or of (x, t), as in a Dirichlet condition. If given, u - h is periodic
  /// rather than u.
  detail::PrescribedValue jump = {};

  /// The largest distance between matching nodes, as a fraction of the diagonal of the pair's
  /// bounding box.
  double tolerance = 1e-6;
};

}  // namespace cementite
