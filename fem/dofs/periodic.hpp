#pragma once

#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints/prescribed_value.hpp"

namespace cementite {
namespace detail {

/// A Tensor<N> without its type.
struct SquareMatrix {
  SquareMatrix() = default;

  template <int N>
  SquareMatrix(const Tensor<N>& tensor) : size(N) {
    for (int k = 0; k < N * N; ++k) entries.push_back(tensor[k / N][k % N]);
  }

  int size = 0;
  std::vector<double> entries;  ///< by rows
};

}  // namespace detail

/// Two facet sets or node sets whose nodes match. The mirror's dofs follow the image's.
struct PeriodicPair {
  std::string mirror;
  std::string image;

  /// A function that takes a point of the mirror to its image. Left out, a translation.
  detail::PrescribedValue map = {};

  /// A Tensor R with a row for each tied component: u(mirror) = R u(image).
  detail::SquareMatrix rotation = {};
};

/// Makes a field periodic: `Periodic{"u", {{"left", "right"}, {"bottom", "top"}}}`.
struct Periodic {
  std::string field;
  std::vector<PeriodicPair> pairs;

  /// Left out, all.
  std::vector<int> components = {};

  /// A function h of x or of (x, t), as in a Dirichlet condition. What is periodic is then u - h.
  detail::PrescribedValue jump = {};

  /// How far matching nodes may lie apart, as a share of the diagonal of a box round the pair.
  double tolerance = 1e-6;
};

}  // namespace cementite
