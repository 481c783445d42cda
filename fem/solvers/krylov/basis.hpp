#pragma once

// Inner products and linear combinations of several vectors in few passes over memory, for Krylov
// bases and null spaces.

#include <span>
#include <vector>

#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

template <class T>
using Vectors = std::span<const Vector<std::type_identity_t<T>>>;

/// Returns the inner product of y with each of the vectors. It is collective.
template <class T>
std::vector<double> dots(Vectors<T> vectors, const Vector<T>& y);

/// Computes y += factor * sum_k weights[k] vectors[k], and returns the new y^T y. It is collective.
template <class T>
double add_combination(Vectors<T> vectors, std::span<const double> weights, double factor,
                       Vector<T>& y);

/// Subtracts from y its orthogonal projection onto the span of the vectors.
template <class T>
void project_out(Vectors<T> orthonormal, Vector<T>& y) {
  if (!orthonormal.empty()) add_combination(orthonormal, dots(orthonormal, y), -1, y);
}

/// Scratch vectors that the checks and the solves share, since a GPU is slow to allocate.
template <class T>
class Workspace {
 public:
  explicit Workspace(std::shared_ptr<const IndexMap> map) : map_(std::move(map)) {}

  /// These return the first `count` vectors of two independent lists, with their contents
  /// unchanged. Asking for more than a list has invalidates earlier references into that list.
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
