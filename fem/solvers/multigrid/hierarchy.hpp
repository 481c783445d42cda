#pragma once

// Multigrid for one subsystem: it plans the levels, gives them their values, and runs the cycle.

#include <optional>
#include <vector>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/galerkin.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/probing.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/prolongator.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/vertex_space.hpp"
#include "cementite/fem/solvers/multigrid/cycle.hpp"
#include "cementite/fem/solvers/multigrid/unknowns.hpp"

namespace cementite::detail {

/// Throws unless a preconditioner that was made for `map` can go from r to z.
template <class T>
void check_vectors(const std::shared_ptr<const IndexMap>& map, const Vector<T>& r,
                   const Vector<T>& z) {
  require_same_map(map, r.map(), "the preconditioner and r");
  require_same_map(map, z.map(), "the preconditioner and z");
  if (&r == &z) throw InputError("r and z are one vector; a preconditioner needs two");
}

template <class T>
class Hierarchy {
 public:
  /// If K has no entries, the unknowns must be all of it, and a field with nodes at the vertices.
  Hierarchy(const LinearOperator<T>& K, Unknowns unknowns, const AmgOptions& options);

  /// Keeps the aggregates and all patterns, unless K has another pattern or other constrained rows.
  void update(const LinearOperator<T>& K);

  /// Writes the subsystem's entries of z, and no others.
  void apply(const Vector<T>& r, Vector<T>& z) const;

  [[nodiscard]] std::vector<GlobalIndex> level_sizes() const;
  [[nodiscard]] double operator_complexity() const;
  [[nodiscard]] bool coarsens_order() const { return coarsens_order_; }

 private:
  // What a step to the next level keeps through an update. It has one of the first two.
  struct Coarsening {
    std::optional<VertexSpace> vertices;
    std::optional<Tentative> tentative;
    GalerkinPlan plan;
  };

  // The level that the set-up has come to.
  struct Stage {
    NodeMap nodes;
    BlockMatrix A;
    Rows rows;
    NodeModes modes;
    DeviceArray<double> magnitudes;
  };

  Stage first_stage(const LinearOperator<T>& K);
  Stage probed_stage(const LinearOperator<T>& K);
  void note_rows(const Rows& rows);
  void plan_vertices(const Graph* A);
  bool plan_aggregates(const Stage& stage);
  void add_level(const Stage& stage, bool last);
  void add_transfer(const GalerkinPlan& plan, const BlockMatrix& P, const BlockMatrix& R);
  [[nodiscard]] int visits_below(std::size_t level) const;
  [[nodiscard]] int sweeps_on(std::size_t level) const;
  Stage descend(const Stage& stage, const Coarsening& step);

  Unknowns unknowns_;  // first: it keeps Kokkos alive for the rest
  AmgOptions options_;
  bool single_;
  bool coarsens_order_ = false;

  bool ready_ = false;                              // whether the last update came to its end
  bool planned_ = false;                            // within an update: whether it keeps the plans
  std::shared_ptr<const SparsityPattern> pattern_;  // null if K has no entries
  double fingerprint_ = 0;
  Graph graph_;          // of the finest matrix that is stored
  ColumnColors colors_;  // of that, if it is probed
  std::vector<Coarsening> steps_;
  bool provisional_ = false;  // whether they leave out nodes that other values could couple

  Pins pins_;                       // while it plans: those of the level that it has come to
  std::size_t unpinned_level_ = 0;  // the last that has pins, and is smoothed thoroughly; else 0

  Cycle<T> cycle_;
  std::vector<double> entries_;  // of each level, on all ranks; 0 if it has none
  DeviceArray<T> load_;          // of a subsystem that is not the whole
};

}  // namespace cementite::detail
