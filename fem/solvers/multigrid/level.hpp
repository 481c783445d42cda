#pragma once

// One level of the cycle: its operator, its smoother and its vectors.

#include <vector>

#include "cementite/fem/solvers/amg_options.hpp"
#include "cementite/fem/solvers/multigrid/rows.hpp"

namespace cementite::detail {

template <class T>
class Level {
 public:
  Level(NodeMap nodes, const BlockMatrix& A, const Rows& rows, bool single);

  /// Of an operator that has no entries. It must outlive the level.
  Level(NodeMap nodes, int width, const LinearOperator<T>& K, const Rows& rows);

  /// Finds the steps of `smooth` from the top of the spectrum, which it estimates if `bound` is
  /// infinite.
  void make_smoother(Smoother smoother, int sweeps, double bound);

  [[nodiscard]] const IndexMap& nodes() const { return *nodes_; }
  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] GlobalIndex n_owned() const { return GlobalIndex{nodes_->n_owned()} * width_; }
  [[nodiscard]] bool has_entries() const { return action_ == nullptr; }

  /// How often `smooth` swaps its vectors, if it does not start from zero.
  [[nodiscard]] int sweeps() const { return static_cast<int>(steps_.size()); }

  /// A vector with room for the ghosts.
  [[nodiscard]] DeviceArray<T> make_vector() const;

  /// Updates the ghosts of x first. Without entries, x must be `solution` or `scratch`.
  void multiply(const DeviceArray<T>& x, const Update<T>& update) const;

  /// Improves x for the load b. Each sweep writes into `other` and swaps the two; a first one from
  /// zero does not.
  void smooth(const T* b, DeviceArray<T>& x, DeviceArray<T>& other, bool from_zero) const;

  DeviceArray<T> solution, scratch;

 private:
  // x += momentum (x - x before) + length weights (b - A x)
  struct Step {
    T momentum, length;
  };

  NodeMap nodes_;
  int width_;
  CycleMatrix matrix_;
  const LinearOperator<T>* action_ = nullptr;
  // For the action: solution, scratch and its product. A copy must share them, as it does those
  // two.
  std::shared_ptr<std::vector<Vector<T>>> vectors_;
  DeviceArray<T> weights_;
  std::vector<Step> steps_;
};

}  // namespace cementite::detail
