#pragma once

// Work on several vectors in few passes, for Krylov bases and null spaces.

#include <span>
#include <vector>

#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

template <class T>
using Vectors = std::span<const Vector<std::type_identity_t<T>>>;

/// The product of y with each of the vectors.
template <class T>
std::vector<double> dots(Vectors<T> vectors, const Vector<T>& y);

/// Adds `factor` times a combination of the vectors to y, and returns y . y.
template <class T>
double add_combination(Vectors<T> vectors, std::span<const double> weights, double factor,
                       Vector<T>& y);

/// Takes from y its part along some orthonormal vectors.
template <class T>
void project_out(Vectors<T> orthonormal, Vector<T>& y) {
  if (!orthonormal.empty()) add_combination(orthonormal, dots(orthonormal, y), -1, y);
}

/// Scratch vectors that the checks and the solves share, since a GPU is slow to allocate.
template <class T>
class Workspace {
 public:
  explicit Workspace(std::shared_ptr<const IndexMap> map) : map_(std::move(map)) {}

  /// From either of two lists, as they were left. Asking for more than before moves that list.
  std::span<Vector<T>> first(std::size_t count) { return take(first_, count); }
  std::span<Vector<T>> second(std::size_t count) { return take(second_, count); }

 private:
  std::span<Vector<T>> take(std::vector<Vector<T>>& list, std::size_t count) {
    while (list.size() < count) list.emplace_back(map_);
    return {list.data(), count};
  }

  std::shared_ptr<const IndexMap> map_;
  std::vector<Vector<T>> first_, second_;
};

}  // namespace cementite::detail
