#pragma once

#include <concepts>
#include <vector>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/detail/calls.hpp"

namespace cementite {

/// Point data for a routine: copy it in by value. It does not keep the data alive.
template <class Value>
class PointDataView {
 public:
  PointDataView() = default;
  PointDataView(const Value* committed, Value* stored, Index n_cells, int n_points)
      : committed_(committed), stored_(stored), n_cells_(n_cells), n_points_(n_points) {}

  /// The value as of the last commit().
  template <class Point>
  [[nodiscard]] CEMENTITE_INLINE const Value& committed(const Point& qp) const {
    return committed_[at(qp)];
  }

  /// Sets the new value. Of the runs of a routine on one cell, just one does so.
  template <class Point>
  CEMENTITE_INLINE void store(const Point& qp, const Value& value) const {
    if (place_of(qp).primary) stored_[at(qp)] = value;
  }

  /// To the read-only view.
  template <std::same_as<const Value> U>
  operator PointDataView<U>() const {
    return {committed_, nullptr, n_cells_, n_points_};
  }

 private:
  template <class Point>
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex at(const Point& qp) const {
    CEMENTITE_CHECK_INDEX("the cells of a PointData", *place_of(qp).id, n_cells_);
    CEMENTITE_CHECK_INDEX("a cell's share of a PointData", qp.index(), n_points_);
    return GlobalIndex{*place_of(qp).id} * n_points_ + qp.index();
  }

  const Value* committed_ = nullptr;
  Value* stored_ = nullptr;
  Index n_cells_ = 0;
  int n_points_ = 0;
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

/// A value at each quadrature point of each cell, on the device, for the routines of one
/// assembler. A routine may run more than once on a cell, so what it reads and what it stores are
/// kept apart until commit().
template <class Value>
class PointData {
 public:
  template <class Dofs, class Rule>
  explicit PointData(const Assembler<Dofs, Rule>& assembler, const Value& initial = {})
      : grid_(assembler.dof_handler().grid()),
        n_points_(assembler.n_points()),
        committed_(detail::allocate_filled(space(), "Cementite::PointData::values",
                                           GlobalIndex{grid_.n_cells()} * n_points_, initial)),
        stored_(detail::clone(space(), committed_)) {
    for (const auto& plan : detail::AssemblerAccess::plans(assembler)) {
      if (plan->points().empty()) continue;
      const Shape shape = plan->block().kind.shape;
      const auto& points = quadrature_.try_emplace(shape, plan->points()).first->second;
      if (points.size() != plan->points().size()) {
        throw InputError(detail::text(
            "point data need one rule for all ", name(shape),
            " cells, but the default differs among them; give the assembler a QuadratureRule"));
      }
    }
  }

  PointData(const PointData&) = delete;
  PointData(PointData&&) noexcept = default;
  PointData& operator=(const PointData&) = delete;
  PointData& operator=(PointData&&) = delete;
  ~PointData() = default;

  [[nodiscard]] PointDataView<Value> view() {
    return {committed_.data(), stored_.data(), grid_.n_cells(), n_points_};
  }

  /// For reading only.
  [[nodiscard]] PointDataView<const Value> view() const {
    return {committed_.data(), nullptr, grid_.n_cells(), n_points_};
  }

  /// Makes the stored values the committed ones.
  void commit() {
    if (n_points_ > 0) {  // a part does not compute all of its ghost cells
      const std::size_t bytes = sizeof(Value) * n_points_;
      Value* ghosts = stored_.data() + GlobalIndex{grid_.n_owned_cells()} * n_points_;
      grid_.cell_map().begin_update(stored_.data(), bytes);
      grid_.cell_map().end_update(stored_.data(), ghosts, bytes);
    }
    Kokkos::deep_copy(space(), committed_, stored_);
  }

  /// Drops what was stored since the last commit.
  void roll_back() { Kokkos::deep_copy(space(), stored_, committed_); }

  /// Stores and commits `integrand(cell, qp)` at every point, where `cell` and `qp` are those of
  /// any dof handler of the same grid. That brings one problem's solution into another's routine.
  template <class Dofs, class Integrand>
  void fill(const Dofs& dofs, const Integrand& integrand) {
    if (!(static_cast<const GridBase&>(dofs.grid()) == grid_)) {
      throw InputError("point data can be filled only from a dof handler of their own grid");
    }
    auto cells = detail::select_all_cells(dofs);
    std::erase_if(cells, [&](const detail::Selection& some) {
      return !quadrature_.contains(detail::numbering(dofs).blocks[some.block].kind.shape);
    });
    detail::for_each_item<Dofs, CustomQuadrature, detail::Domain::cells>(
        detail::make_plans(dofs, cells, detail::rule_points(quadrature_)),
        "Cementite::PointData::fill", detail::StorePoints<Value, Integrand>{view(), integrand});
    commit();
  }

  /// The points, as a rule for other assemblers and integrals that are to read the data.
  [[nodiscard]] const CustomQuadrature& quadrature() const { return quadrature_; }

  [[nodiscard]] const GridBase& grid() const { return grid_; }

  /// The most that any cell has.
  [[nodiscard]] int n_points() const { return n_points_; }

  /// The values last stored, [cell][n_points()].
  [[nodiscard]] std::vector<Value> to_host() const { return detail::to_host(space(), stored_); }

 private:
  friend class Checkpoint;
  friend class Restart;

  [[nodiscard]] const ExecutionSpace& space() const { return grid_.context().space(); }

  GridBase grid_;  // first: it keeps Kokkos alive for the rest
  CustomQuadrature quadrature_;
  int n_points_;
  DeviceArray<Value> committed_;
  DeviceArray<Value> stored_;
};

}  // namespace cementite
