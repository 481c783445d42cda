#pragma once

// The L2 projection, which makes a finite-element field from values at quadrature points, such as
// stresses.

#include <concepts>
#include <memory>
#include <optional>
#include <string>

#include "cementite/fem/assembly/point_data.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/post/detail/material_groups.hpp"
#include "cementite/fem/post/detail/moments.hpp"
#include "cementite/fem/post/integrate.hpp"
#include "cementite/fem/post/projected.hpp"

namespace cementite {
namespace detail {

/// Stores `factor` times a value.
template <class Value>
CEMENTITE_INLINE void store_sample(const SampleTable& table, Index cell, int point,
                                   const Value& value, double factor) {
  CEMENTITE_UNROLL
  for (int c = 0; c < Components<Value>::count; ++c) {
    table.at(cell, point)[c] = factor * Components<Value>::get(value, c);
  }
}

/// The minimal `qp` that PointDataView needs: a cell and the index of a point.
struct NumberedPoint {
  const Index* id;
  int number;

  [[nodiscard]] CEMENTITE_INLINE int index() const { return number; }
  CEMENTITE_INLINE friend NumberedPoint context_of(const NumberedPoint& point) { return point; }
};

struct IdentityFunction {
  template <class Value>
  CEMENTITE_INLINE Value operator()(const Value& value) const {
    return value;
  }
};

/// Fills a SampleTable with a function of the committed point data.
template <class Stored, class Function>
struct TabulateData {
  SampleTable table;
  PointDataView<const Stored> data;
  Function function;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const auto cell = static_cast<Index>(k / table.n_points);
    const NumberedPoint point{&cell, static_cast<int>(k % table.n_points)};
    store_sample(table, cell, point.number, function(data.committed(point)), 1);
  }
};

/// Fills a SampleTable with the values of an integrand, times dV.
template <class Integrand>
struct TabulateIntegrand {
  SampleTable table;
  Integrand integrand;

  template <class Cell>
  CEMENTITE_INLINE void operator()(const Cell& cell, GlobalIndex) const {
    for (const auto& qp : cell.quadrature_points()) {
      store_sample(table, cell.id(), qp.index(), call_integrand(integrand, cell, qp), qp.dV());
    }
  }
};

/// `Type` is what an integrand returns on the cells of a dof handler.
template <class Dofs, class Integrand>
struct IntegrandValue {
  struct One {
    template <class Cell, class Point>
    CEMENTITE_INLINE double operator()(const Cell&, const Point&) const {
      return 1;
    }
  };
  using Cell = typename IntegralOf<Dofs, Domain::cells, One>::Cell;
  using Type = std::remove_cvref_t<decltype(call_integrand(
      std::declval<const Integrand&>(), std::declval<const Cell&>(),
      *std::declval<const Cell&>().quadrature_points()))>;
};

}  // namespace detail

/// Finds the field that is nearest, in the L2 norm, to values v at quadrature points. For all
/// components together it solves M u = f, where M_ij is the integral of N_i N_j and f_i that of N_i
/// v. The mass matrix M is assembled with an exact rule, once and again whenever the nodes have
/// moved. Copies of a projector are cheap and share the matrix.
class L2Projector {
 public:
  /// Projects onto an interpolation, on the whole grid or on the named cell set. Only the
  /// interpolation's family and order are used.
  template <class Interpolation = Lagrange<1>>
  explicit L2Projector(const GridBase& grid, const Interpolation& interpolation = {},
                       const std::optional<std::string>& cell_set = std::nullopt)
      : state_(make_state(grid, FieldInfo{"projection", interpolation.family, interpolation.order,
                                          1, cell_set})) {}

  /// Projects separately within each material, that is, each set of cells whose `materials` are
  /// equal. The field then keeps its jumps between materials, and does not oscillate beside them.
  template <class Interpolation, std::equality_comparable Material>
  L2Projector(const CellData<Material>& materials, const Interpolation& interpolation)
      : state_(make_state(
            materials.grid(),
            FieldInfo{"projection", interpolation.family, interpolation.order, 1, std::nullopt},
            detail::material_groups(materials))) {}

  /// Returns the Projected field of the committed values, or of `function(value)`, which runs on
  /// the device. The projected type is a number, a Vec, a Tensor or a SymmetricTensor. Throws an
  /// InputError if the data are on another grid, if their rule has too few points for the
  /// interpolation, or if a value is not finite.
  template <class Stored, class Function = detail::IdentityFunction>
  [[nodiscard]] auto project(const PointData<Stored>& data, const Function& function = {}) const {
    using Value = std::remove_cvref_t<decltype(function(std::declval<const Stored&>()))>;
    data.layout().require_cells("be projected");
    // This only validates the function, which sees no cell and so needs no ghost values.
    static_cast<void>(detail::vectors_read_by(function));
    const Samples samples =
        allocate_samples(data.grid(), data.quadrature(), detail::Components<Value>::count);
    detail::for_each(data.grid().context().space(), "Cementite::L2Projector::tabulate",
                     GlobalIndex{data.grid().n_cells()} * samples.table.n_points,
                     detail::TabulateData<Stored, Function>{samples.table, data.view(), function});
    multiply_by_measure(samples);
    return solve_as<Value>(samples);
  }

  /// Returns the Projected field of `integrand(cell, qp)`, where `cell` and `qp` belong to `dofs`,
  /// as in integrate(). The integrand is evaluated at the points of quadrature(). Throws an
  /// InputError if `dofs` is on another grid or lacks dofs in one of the projector's cells, or if a
  /// value is not finite.
  template <std::derived_from<DofHandlerBase> Dofs, class Integrand>
  [[nodiscard]] auto project(const Dofs& dofs, const Integrand& integrand) const {
    using Value = typename detail::IntegrandValue<Dofs, Integrand>::Type;
    const Samples samples =
        allocate_samples(dofs.grid(), quadrature(), detail::Components<Value>::count);
    const detail::Plans plans = plans_for(dofs);
    detail::for_each_item<Dofs, CustomQuadrature, detail::Domain::cells>(
        plans, "Cementite::L2Projector::tabulate",
        detail::TabulateIntegrand<Integrand>{samples.table, integrand});
    return solve_as<Value>(samples);
  }

  /// The quadrature rule of the mass matrix.
  [[nodiscard]] const CustomQuadrature& quadrature() const;

 private:
  struct State;

  struct Samples {
    const CustomQuadrature* rule;
    DeviceArray<double> values;
    detail::SampleTable table;
  };

  static std::shared_ptr<State> make_state(
      const GridBase& grid, const FieldInfo& field,
      const std::optional<DeviceArray<Index>>& groups = std::nullopt);
  [[nodiscard]] Samples allocate_samples(const GridBase& grid, const CustomQuadrature& rule,
                                         int n_components) const;
  [[nodiscard]] detail::Plans plans_for(const DofHandlerBase& dofs) const;
  void multiply_by_measure(const Samples& samples) const;
  [[nodiscard]] Projected<double> solve_components(const Samples& samples) const;

  template <class Value>
  [[nodiscard]] Projected<Value> solve_as(const Samples& samples) const {
    Projected<double> result = solve_components(samples);
    return {result.dofs, std::move(result.values)};
  }

  std::shared_ptr<State> state_;
};

}  // namespace cementite
