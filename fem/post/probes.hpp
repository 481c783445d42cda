#pragma once

// Fields at arbitrary points.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/post/projected.hpp"

namespace cementite {

struct ProbeOptions {
  /// How far outside a cell a point may lie, in sizes of the cell. It is then moved onto the cell.
  double tolerance = 1e-8;

  /// Look in these cells only.
  std::optional<std::string> cell_set = std::nullopt;

  /// Lets points lie in no cell. Probes::outside() then lists them, and their results are NaN.
  bool allow_outside = false;
};

/// Points of a grid, located once and then evaluated on the device as often as needed. A point on
/// a facet belongs to the lower-numbered cell. If the nodes move, the points move with their cells.
/// Copies are cheap. All parts give the same points, and get the values at all of them.
class Probes {
 public:
  /// Takes coordinates laid out as [point][dimension]. A point in no cell is an error.
  Probes(const GridBase& grid, std::span<const double> coordinates,
         const ProbeOptions& options = {});

  template <int Dim>
  Probes(const GridBase& grid, const std::vector<Vec<Dim>>& points,
         const ProbeOptions& options = {})
      : Probes(with_dimension(grid, Dim), detail::flatten(points), options) {}

  /// A point at each node of this part's grid. Nodes of no cell, or of none in the set, are
  /// outside.
  static Probes at_nodes(const GridBase& grid,
                         const std::optional<std::string>& cell_set = std::nullopt);

  [[nodiscard]] Index size() const { return static_cast<Index>(cells().size()); }

  /// The cell of each point, by its number in the whole mesh, or -1.
  [[nodiscard]] const std::vector<GlobalIndex>& cells() const;

  /// The numbers of the points that lie in no cell.
  [[nodiscard]] const std::vector<Index>& outside() const;

  /// A field at each point, on the host: as numbers, [point][component], or as one Value each, such
  /// as a Vec<3>. The name may be left out if the handler has one field.
  template <class Value = double, class T>
  [[nodiscard]] std::vector<Value> values(const DofHandlerBase& dofs, const Vector<T>& u,
                                          const std::string& field = "") const {
    return detail::unflatten<Value>(evaluate(dofs, u, field, false, width<Value>()));
  }

  /// The same for gradients: [point][component][dimension], or a Vec or a Tensor each. On a surface
  /// or a line they are tangent to it.
  template <class Value = double, class T>
  [[nodiscard]] std::vector<Value> gradients(const DofHandlerBase& dofs, const Vector<T>& u,
                                             const std::string& field = "") const {
    return detail::unflatten<Value>(evaluate(dofs, u, field, true, width<Value>()));
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> values(const Projected<Value>& field) const {
    return values<Value>(field.dofs, field.values);
  }

 private:
  struct State;

  explicit Probes(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  static const GridBase& with_dimension(const GridBase& grid, int dim);

  /// The numbers that a point must yield, or 0 for any.
  template <class Value>
  static constexpr int width() {
    return Number<Value> ? 0 : detail::Components<Value>::count;
  }

  template <class T>
  [[nodiscard]] std::vector<double> evaluate(const DofHandlerBase& dofs, const Vector<T>& u,
                                             const std::string& name, bool gradient,
                                             int expected_width) const;

  std::shared_ptr<const State> state_;
};

}  // namespace cementite
