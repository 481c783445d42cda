#pragma once

// Loops and reductions over design variables, so that an update is written once for those that are
// distributed on the device and for a list on the host.

#include <string>

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/optimization/design.hpp"

namespace cementite::detail {

/// DesignValues for a kernel.
struct DesignEntries {
  const double* values = nullptr;
  double uniform = 0;

  CEMENTITE_INLINE double operator[](Index k) const {
    return values != nullptr ? values[k] : uniform;
  }
};

/// The variables and their bounds, for a kernel.
struct BoundedVariables {
  double* x;
  DesignEntries lower, upper;
  double move;

  [[nodiscard]] CEMENTITE_INLINE double range(Index k) const { return upper[k] - lower[k]; }
  [[nodiscard]] CEMENTITE_INLINE double least(Index k) const {
    return max(lower[k], x[k] - move * range(k));
  }
  [[nodiscard]] CEMENTITE_INLINE double most(Index k) const {
    return min(upper[k], x[k] + move * range(k));
  }

  /// Sets a variable, and returns its step as a fraction of its range.
  [[nodiscard]] CEMENTITE_INLINE double set(Index k, double value) const {
    const double step = abs(value - x[k]);
    x[k] = value;
    return step > 0 ? step / range(k) : 0;
  }
};

/// The owned variables of a design. On the device, all functions are collective.
class DesignSpace {
 public:
  explicit DesignSpace(const DesignVariables& variables);

  /// Throws an InputError unless the values are uniform or laid out like the variables. The result
  /// is valid as long as `values`.
  [[nodiscard]] DesignEntries entries(const DesignValues& values, const std::string& what) const;

  /// Throws an InputError unless the bounds are finite, and the variables lie within them.
  [[nodiscard]] BoundedVariables within(const DesignBounds& bounds) const;

  /// Whether both have the same grid, index map or length.
  [[nodiscard]] bool same_layout(const DesignSpace& other) const;

  /// Zeros for each owned variable, in the variables' memory.
  [[nodiscard]] std::shared_ptr<double> allocate_zeros() const;

  [[nodiscard]] GlobalIndex n_global() const { return map_ != nullptr ? map_->n_global() : size_; }

  /// Call it after the variables have changed.
  void update_ghosts() const;

  /// As sums_over.
  template <int N, class Body>
  std::array<double, N> sums(const char* label, const Body& body) const {
    if (map_ != nullptr) return sums_over<N>(*map_, label, body);
    std::array<double, N> result{};
    for (Index k = 0; k < size_; ++k) body(k, result.data());
    return result;
  }

  /// The maximum of `value(k)` and 0. It calls `value` once for each variable.
  template <class Value>
  double largest(const char* label, const Value& value) const {
    if (map_ != nullptr) return max(0.0, max_over(*map_, label, value));
    double result = 0;
    for (Index k = 0; k < size_; ++k) result = max(result, value(k));
    return result;
  }

 private:
  std::optional<GridBase> grid_;
  std::shared_ptr<const IndexMap> vector_map_;
  const IndexMap* map_ = nullptr;  // null for a list
  double* x_ = nullptr;
  Index size_ = 0;
};

}  // namespace cementite::detail
