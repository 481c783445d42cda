#pragma once

// One part's share of the model on its device, and the map between the model's nodes and the dofs.

#include <cementite.hpp>

#include "deck/model.hpp"

namespace deck {

using namespace cementite;

/// All cells are tabulated elements, so each routine is compiled once.
template <int Components>
using Dofs = DofHandler<Grid<AnyCell<3>>, AnyInterpolation<Components>>;

struct CellInfo {
  int section = 0;
  GlobalIndex first_point = 0;
};

/// What routines read of the model.
struct ModelView {
  DeviceTable<CellInfo> cells;
  DeviceTable<Section> sections;
  DeviceTable<double> numbers;

  [[nodiscard]] KOKKOS_FUNCTION const Section& section(Index cell) const {
    return sections[cells[cell].section];
  }
};

struct RuleView {
  int n_points = 0;
  DeviceTable<double> smoothing;
  DeviceTable<double> extrapolation;
};

struct Part {
  Part(const Context& context, const Model& whole);

  template <int Components>
  [[nodiscard]] Dofs<Components> make_dofs() const {
    const CellGeometry geometry = model.rules[0].kind.geometry;
    const bool tetrahedra = grid.kinds().size() == 1 && grid.shape() == Shape::tetrahedron;
    const bool linear = geometry == CellGeometry::linear;
    const AnyInterpolation<Components> basis{
        linear || tetrahedra ? Family::lagrange : Family::serendipity, linear ? 1 : 2};
    return Dofs<Components>(grid, cementite::Field{"u", basis});
  }

  [[nodiscard]] const Context& context() const { return grid.context(); }

  /// The records of all points of the model, cell after cell, on every part.
  [[nodiscard]] std::vector<double> gather_records(const DeviceArray<double>& records,
                                                   int width) const;

  const Model& model;
  Grid<AnyCell<3>> grid;
  std::vector<Index> cells;        ///< [local cell]: the model's
  std::vector<Index> local_cells;  ///< [model's cell], or -1
  std::vector<Index> nodes;        ///< [local node]: the model's, or -1
  std::vector<std::vector<Index>> cells_by_rule;
  std::vector<GlobalIndex> first_points;  ///< [local cell + 1]
  ModelView view;
  std::vector<RuleView> rules;
};

/// Moves values between vectors, and host arrays by the model's dofs. The calls are collective.
class NodeMap {
 public:
  NodeMap(const Part& part, const DofHandlerBase& dofs);

  [[nodiscard]] const DofHandlerBase& dofs() const { return dofs_; }

  /// The global number of one of the model's dofs, or -1 for a virtual one.
  [[nodiscard]] Index global(Index dof) const {
    return first_dofs_[dof / n_] < 0 ? -1 : first_dofs_[dof / n_] + dof % n_;
  }

  /// Virtual dofs are 0.
  [[nodiscard]] std::vector<double> gather(const Vector<double>& x) const;
  [[nodiscard]] Vector<double> scatter(const std::vector<double>& values) const;

 private:
  DofHandlerBase dofs_;
  int n_;
  std::vector<Index> first_dofs_;  // [model's node]
};

}  // namespace deck
