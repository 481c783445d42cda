#pragma once

// Evaluates fields and their gradients at arbitrary points of a grid.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/post/projected.hpp"

namespace cementite {

struct ProbeOptions {
  /// How far outside a cell a point may lie, as a fraction of the cell's size from 0 to 1. Such a
  /// point is moved onto the cell.
  double tolerance = 1e-8;

  /// If set, only the cells of this cell set are searched.
  std::optional<std::string> cell_set = std::nullopt;

  /// Allows points that lie in no cell. Probes::outside() then lists them, and their results are
  /// NaN.
  bool allow_outside = false;
};

/// Points of a grid, which are located once and then evaluated on the device as often as needed. A
/// point on a facet belongs to the lower-numbered cell. If the nodes move, the points move with
/// their cells. Copies are cheap. On several parts, every part passes the same points and gets the
/// values at all of them.
class Probes {
 public:
  /// Locates the points whose coordinates are given as [point][dimension]. Throws an InputError if
  /// the coordinates or the tolerance are invalid, or if a point lies in no cell and
  /// `options.allow_outside` is not set.
  Probes(const GridBase& grid, std::span<const double> coordinates,
         const ProbeOptions& options = {});

  /// The same for a list of points, whose dimension must be the grid's.
  template <int Dim>
  Probes(const GridBase& grid, const std::vector<Vec<Dim>>& points,
         const ProbeOptions& options = {})
      : Probes(with_dimension(grid, Dim), detail::flatten(points), options) {}

  /// Makes a probe at each node of this part's grid. A node that belongs to no cell, or to no cell
  /// of the set, counts as outside.
  static Probes at_nodes(const GridBase& grid,
                         const std::optional<std::string>& cell_set = std::nullopt);

  /// The number of points.
  [[nodiscard]] Index size() const { return static_cast<Index>(cells().size()); }

  /// [point]: the number of the point's cell in the whole mesh, or -1 if the point is outside.
  [[nodiscard]] const std::vector<GlobalIndex>& cells() const;

  /// The numbers of the points that lie in no cell.
  [[nodiscard]] const std::vector<Index>& outside() const;

  /// Returns a field of `u` at each point, on the host: as numbers, [point][component], or as one
  /// `Value` for each point, such as a Vec<3>. The field's name may be left out if the dof handler
  /// has one field. Throws an InputError if `dofs` is on another grid, `u` does not belong to
  /// `dofs`, `Value` has the wrong number of components, or a point's cell lacks the field.
  template <class Value = double, class T>
  [[nodiscard]] std::vector<Value> values(const DofHandlerBase& dofs, const Vector<T>& u,
                                          const std::string& field = "") const {
    return detail::unflatten<Value>(evaluate(dofs, u, field, Quantity::value, width<Value>()));
  }

  /// The same as values() for the field's gradient: [point][component][dimension], or one Vec or
  /// Tensor for each point. On an embedded surface or line, the gradient is tangential.
  template <class Value = double, class T>
  [[nodiscard]] std::vector<Value> gradients(const DofHandlerBase& dofs, const Vector<T>& u,
                                             const std::string& field = "") const {
    return detail::unflatten<Value>(evaluate(dofs, u, field, Quantity::gradient, width<Value>()));
  }

  /// The same for the curl of an edge element, which is a number in 2D.
  template <class Value = double, class T>
  [[nodiscard]] std::vector<Value> curls(const DofHandlerBase& dofs, const Vector<T>& u,
                                         const std::string& field = "") const {
    return detail::unflatten<Value>(evaluate(dofs, u, field, Quantity::curl, width<Value>()));
  }

  /// The same for the divergence of a face element.
  template <class T>
  [[nodiscard]] std::vector<double> divergences(const DofHandlerBase& dofs, const Vector<T>& u,
                                                const std::string& field = "") const {
    return evaluate(dofs, u, field, Quantity::divergence, 1);
  }

  /// Returns a projected field at each point.
  template <class Value>
  [[nodiscard]] std::vector<Value> values(const Projected<Value>& field) const {
    return values<Value>(field.dofs, field.values);
  }

  /// Adds a point load at each point to the rows of a field in f: a number for a scalar field, and
  /// a Vec for a vector field. It is the transpose of values(), and throws as that does. It also
  /// throws unless there is one finite load for each point, and each point lies in a cell.
  template <class Value, class T>
  void add_loads(const DofHandlerBase& dofs, const std::vector<Value>& loads, Vector<T>& f,
                 const std::string& field = "") const {
    spread(dofs, detail::flatten(loads), f, field);
  }

 private:
  struct State;
  enum class Quantity { value, gradient, curl, divergence };

  explicit Probes(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  static const GridBase& with_dimension(const GridBase& grid, int dim);

  /// The number of components that each point must yield for a `Value`, or 0 if any number will do.
  template <class Value>
  static constexpr int width() {
    return detail::Number<Value> ? 0 : detail::Components<Value>::count;
  }

  template <class T>
  [[nodiscard]] std::vector<double> evaluate(const DofHandlerBase& dofs, const Vector<T>& u,
                                             const std::string& name, Quantity quantity,
                                             int expected_width) const;

  template <class T>
  void spread(const DofHandlerBase& dofs, const std::vector<double>& loads, Vector<T>& f,
              const std::string& name) const;

  std::shared_ptr<const State> state_;
};

/// Adds one point load, at any position x in the mesh; see Probes::add_loads.
template <int Dim, class Value, class T>
void add_point_load(const DofHandlerBase& dofs, const std::string& field, const Vec<Dim>& x,
                    const Value& load, Vector<T>& f) {
  const Probes point(dofs.grid(), std::vector{x}, {.cell_set = dofs.field(field).cell_set});
  point.add_loads(dofs, std::vector{load}, f, field);
}

}  // namespace cementite
