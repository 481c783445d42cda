#pragma once

// Values that are stored at each quadrature point, such as the history variables of a material.

#include <concepts>
#include <memory>
#include <vector>

#include "cementite/core/views/viewed_array.hpp"
#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/plan/facet_rows.hpp"
#include "cementite/fem/assembly/routine/calls.hpp"

namespace cementite {
namespace detail {

template <class Context>
concept OnFacet = Context::on_facet;

struct PointDataTransfer;

}  // namespace detail

/// A view of PointData, which a routine holds by value. The view keeps the values alive.
template <class Value>
class PointDataView {
 public:
  PointDataView() = default;
  PointDataView(const Value* committed, Value* stored, Index n_cells, int n_points,
                const detail::ViewHold& hold = {}, const Index* facet_rows = nullptr)
      : committed_(committed),
        stored_(stored),
        n_cells_(n_cells),
        n_points_(n_points),
        hold_(hold),
        facet_rows_(facet_rows) {}

  /// The value at `qp` as of the last commit().
  template <class Point>
  [[nodiscard]] CEMENTITE_INLINE const Value& committed(const Point& qp) const {
    return committed_[at(qp)];
  }

  /// Sets the new value at `qp`. If a routine runs several times on a cell, only one run stores.
  template <class Point>
  CEMENTITE_INLINE void store(const Point& qp, const Value& value) const {
    if (context_of(qp).primary) stored_[at(qp)] = value;
  }

  /// Converts to a read-only view.
  template <std::same_as<const Value> U>
  operator PointDataView<U>() const {
    return {committed_, nullptr, n_cells_, n_points_, hold_, facet_rows_};
  }

 private:
  template <class Point>
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex at(const Point& qp) const {
    CEMENTITE_CHECK_INDEX("the cells of a PointData", *context_of(qp).id, n_cells_);
    CEMENTITE_CHECK_INDEX("a cell's share of a PointData", qp.index(), n_points_);
    GlobalIndex row = *context_of(qp).id;
    if constexpr (detail::OnFacet<std::remove_cvref_t<decltype(context_of(qp))>>) {
      row = facet_rows_[row * detail::FacetRows::sides + context_of(qp).side];
    }
    return row * n_points_ + qp.index();
  }

  const Value* committed_ = nullptr;
  Value* stored_ = nullptr;
  Index n_cells_ = 0;
  int n_points_ = 0;
  detail::ViewHold hold_;
  const Index* facet_rows_ = nullptr;
};

namespace detail {

template <class Value, class Integrand>
struct StorePoints {
  PointDataView<Value> data;
  Integrand integrand;

  template <class Cell>
  CEMENTITE_INLINE void operator()(const Cell& cell, Index) const {
    for (const auto& qp : cell.quadrature_points())
      data.store(qp, call_integrand(integrand, cell, qp));
  }
};

}  // namespace detail

/// A value at each quadrature point of an assembler's cells, facets or interfaces, on the device.
/// A routine may run more than once on a cell, so the *committed* values that it reads are kept
/// apart from the *stored* values that it writes, until commit(). Assigning point data of the same
/// grid and rule copies in place, so existing views read the new values.
template <class Value>
class PointData {
 public:
  /// Sets every point of the assembler's rule to `initial`. Throws an InputError if cells of the
  /// same shape have different default rules.
  template <class Dofs, class Rule, detail::Domain D>
  explicit PointData(const detail::BasicAssembler<Dofs, Rule, D>& assembler,
                     const Value& initial = {})
      : values_(filled(layout_of(assembler), initial)) {}

  PointData(const PointData&) = delete;
  PointData(PointData&&) noexcept = default;
  PointData& operator=(const PointData&) = delete;
  PointData& operator=(PointData&&) noexcept(false) = default;
  ~PointData() = default;

  /// A view through which a routine reads the committed values and stores new ones.
  [[nodiscard]] PointDataView<Value> view() {
    const detail::ViewHold hold = values_.hold();
    return {committed().data(), stored().data(), grid().n_cells(), layout().stride, hold,
            facet_rows()};
  }

  /// A view that only reads the committed values.
  [[nodiscard]] PointDataView<const Value> view() const {
    const detail::ViewHold hold = values_.hold();
    return {committed().data(), nullptr, grid().n_cells(), layout().stride, hold, facet_rows()};
  }

  /// Makes the stored values the committed ones. The call is collective.
  void commit() {
    // A part does not compute all of its ghost cells, so their values come from their owners. It
    // does compute all the facets that it reads.
    if (const int stride = layout().stride; stride > 0 && !layout().facets) {
      const std::size_t bytes = sizeof(Value) * stride;
      Value* owned = stored().data();
      grid().cell_map().begin_update(owned, bytes);
      grid().cell_map().end_update(owned, owned + GlobalIndex{grid().n_owned_cells()} * stride,
                                   bytes);
    }
    detail::copy_array(space(), committed(), stored());
  }

  /// Discards the values that were stored since the last commit().
  void roll_back() { detail::copy_array(space(), stored(), committed()); }

  /// Stores and commits `integrand(cell, qp)` at every point, where `cell` and `qp` belong to
  /// `dofs`. This passes one problem's solution to another problem's routine. Throws an InputError
  /// if `dofs` is on another grid, or the points lie on facets.
  template <class Dofs, class Integrand>
  void fill(const Dofs& dofs, const Integrand& integrand) {
    if (!(static_cast<const GridBase&>(dofs.grid()) == grid())) {
      throw InputError("point data can be filled only from a dof handler of their own grid");
    }
    layout().require_cells("be filled from cells; store them in a routine of their assembler");
    auto cells = detail::select_all_cells(dofs);
    std::erase_if(cells, [&](const detail::Selection& some) {
      return !quadrature().contains(detail::numbering(dofs).blocks[some.block].kind.shape);
    });
    const auto plans = detail::make_plans(dofs, cells, detail::rule_points(quadrature()));
    detail::for_each_item<Dofs, CustomQuadrature, detail::Domain::cells>(
        plans, "Cementite::PointData::fill",
        detail::StorePoints<Value, Integrand>{view(), integrand});
    commit();
  }

  /// The quadrature points, as a rule for other assemblers and integrals that read the data.
  [[nodiscard]] const CustomQuadrature& quadrature() const { return layout().rule; }

  [[nodiscard]] const GridBase& grid() const { return layout().grid; }

  /// The largest number of quadrature points in any cell.
  [[nodiscard]] int n_points() const { return layout().n_points(); }

  /// A host copy of the values last stored, whether committed or not: [cell][n_points()], or by
  /// the position of each facet in the assembler's list.
  [[nodiscard]] std::vector<Value> to_host() const {
    std::vector<Value> values = detail::to_host(space(), stored());
    const std::size_t n = n_points(), stride = layout().stride, size = n * layout().n_rows();
    for (std::size_t k = 0; n < stride && k < size; ++k) values[k] = values[k / n * stride + k % n];
    values.resize(size);
    return values;
  }

 private:
  friend class Checkpoint;
  friend class L2Projector;
  friend class Restart;
  friend struct detail::PointDataTransfer;

  using Values = detail::ViewedArray<Value, detail::PointLayout>;

  template <class Dofs, class Rule, detail::Domain D>
  static detail::PointLayout layout_of(const detail::BasicAssembler<Dofs, Rule, D>& assembler) {
    CustomQuadrature rule;
    for (const auto& plan : detail::AssemblerAccess::plans(assembler)) {
      if (plan->points().empty()) continue;
      const Shape shape = detail::shape_of_points(*plan);
      const auto& points = rule.try_emplace(shape, plan->points()).first->second;
      if (points.size() != plan->points().size()) {
        throw InputError(detail::text(
            "point data need one rule for all ", name(shape),
            " cells, but the default differs among them; give the assembler a QuadratureRule"));
      }
    }
    const bool by_default =
        std::is_same_v<Rule, DefaultQuadrature> ||
        (std::is_same_v<Rule, CustomQuadrature> && detail::is_quadratic_default(rule));
    return {assembler.dof_handler().grid(), std::move(rule), assembler.n_points(), by_default,
            D == detail::Domain::cells
                ? nullptr
                : detail::make_facet_rows(detail::AssemblerAccess::plans(assembler))};
  }

  static Values filled(const detail::PointLayout& layout, const Value& value) {
    const ExecutionSpace& space = layout.grid.context().space();
    const GlobalIndex size = GlobalIndex{layout.n_rows()} * layout.stride;
    return {detail::Owner::point_data, std::make_shared<const detail::PointLayout>(layout), space,
            detail::allocate_filled(space, "Cementite::PointData::values", 2 * size, value)};
  }

  [[nodiscard]] const detail::PointLayout& layout() const { return *values_.layout(); }
  [[nodiscard]] const ExecutionSpace& space() const { return grid().context().space(); }

  [[nodiscard]] const Index* facet_rows() const {
    return layout().facets ? layout().facets->rows.data() : nullptr;
  }

  [[nodiscard]] DeviceArray<Value> half(int which) const {
    const auto size = static_cast<GlobalIndex>(values_.values().size() / 2);
    return detail::subarray(values_.values(), which * size, (which + 1) * size);
  }
  [[nodiscard]] DeviceArray<Value> committed() const { return half(0); }
  [[nodiscard]] DeviceArray<Value> stored() const { return half(1); }

  Values values_;  // [committed or stored][cell][stride], which CommitCheck relies on
};

}  // namespace cementite
