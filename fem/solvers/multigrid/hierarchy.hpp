#pragma once

// The multigrid hierarchy of one subsystem. The set-up has a symbolic phase, which finds the
// aggregates and sparsity patterns (the plans), and a numeric phase, which computes the values. An
// update repeats only the numeric phase where it can. An edge or a face field has a single level,
// with auxiliary spaces in place of the coarser ones.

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

/// Throws an InputError unless r and z are distinct vectors on `map`, the preconditioner's map.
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
  /// Makes a hierarchy that is ready after its first `update`. Throws an InputError if an option is
  /// out of range. The coarsest level takes relative pivots below `least_pivot` for zero.
  Hierarchy(Unknowns unknowns, const AmgOptions& options, double least_pivot = 1e-13);

  /// Makes these the levels below K's, ahead of any aggregates. Each has the field, of order 1, on
  /// the parent of the grid before it. The finest level is then smoothed in float.
  void coarsen_by_grids(std::vector<DofHandlerBase> parents) { parents_ = std::move(parents); }

  /// Computes the levels from the subsystem's block of K. Keeps the plans unless K has a different
  /// pattern or different constrained rows, or the plans were provisional. If K has no stored
  /// entries, the unknowns must cover all of K and be a field with nodes at the vertices.
  void update(const LinearOperator<T>& K);

  /// The same for a matrix on the subsystem's nodes, whose pattern is the same in every call.
  void update(const BlockMatrix& A);

  /// The same for the Galerkin matrix of an auxiliary space, whose terms may have cancelled; see
  /// coarse_magnitudes. The rows that are noise, on any level, are set to zero in place.
  void update(const BlockMatrix& A, const DeviceArray<double>& magnitudes);

  /// Runs one cycle from a zero guess. Writes only the subsystem's entries of z.
  void apply(const Vector<T>& r, Vector<T>& z) const;

  /// The same for a load that is indexed by position. The next cycle overwrites the result.
  [[nodiscard]] const T* apply(const T* load) const { return solution_for(load).data(); }

  /// The same, with room for the ghosts.
  [[nodiscard]] const DeviceArray<T>& solution_for(const T* load) const;

  /// The global number of unknowns on each level, finest first.
  [[nodiscard]] std::vector<GlobalIndex> level_sizes() const;
  [[nodiscard]] double operator_complexity() const;
  /// The global number of matrix entries on all levels and in all auxiliary spaces.
  [[nodiscard]] double entries() const;
  [[nodiscard]] bool has_auxiliary_spaces() const { return auxiliary_ != nullptr; }
  /// Whether the first coarsening lowers the polynomial order (p-multigrid).
  [[nodiscard]] bool coarsens_order() const { return coarsens_order_; }

 private:
  // The plan of one coarsening step, which survives updates. A step to a vertex space has
  // `vertices` and the handler `fine` that it starts from, and an aggregation step has `tentative`.
  struct Coarsening {
    std::optional<VertexSpace> vertices;
    std::optional<Tentative> tentative;
    GalerkinPlan plan;
    std::optional<DofHandlerBase> fine = std::nullopt;
  };

  // The working data of the level that the set-up has reached.
  struct Stage {
    NodeMap nodes;
    BlockMatrix A;
    RowProperties rows;
    NodeModes modes;
    // [local row]: the diagonal without cancellation; see coarse_magnitudes.
    DeviceArray<double> magnitudes;
    // A less its convection, from which the aggregates and the prolongator are made.
    BlockMatrix diffusion = A;
    bool upwinded = false;
  };

  void begin_update();
  void build_levels(Stage stage, std::size_t next_step);
  void build_auxiliary_spaces(const Stage& stage);
  Stage first_stage(const LinearOperator<T>& K);
  Stage stored_stage(const BlockMatrix& A);
  void split_convection(Stage& stage) const;
  Stage probed_stage(const LinearOperator<T>& K);
  void discard_stale_plans(const RowProperties& rows);
  void plan_vertices(const Graph* A);
  [[nodiscard]] bool has_parents() const { return parents_ && !parents_->empty(); }
  bool plan_parent(const Stage& stage);
  void plan_aggregates(const Stage& stage);
  void add_level(const Stage& stage, bool last);
  void add_transfer(const GalerkinPlan& plan, const BlockMatrix& P, const BlockMatrix& R);
  void choose_cycle();
  [[nodiscard]] int sweeps_on(std::size_t level) const;
  Stage coarsen(const Stage& stage, const Coarsening& step);

  Unknowns unknowns_;  // declared first, since it keeps Kokkos alive for the other members
  AmgOptions options_;
  bool single_;
  double least_pivot_;
  bool coarsens_order_ = false;
  bool has_patches_ = false;  // whether the finest level is smoothed on vertex patches
  bool cancels_ = false;      // whether the levels may have rows of noise
  bool convective_ = false;   // whether the levels are upwinded where they need it

  bool ready_ = false;                              // whether the last update completed
  bool reuse_plans_ = false;                        // whether the current update keeps the plans
  std::shared_ptr<const SparsityPattern> pattern_;  // null if K has no stored entries
  // Identifies the constrained rows for which the plans were made.
  double uncoupled_hash_ = 0;
  Graph graph_;          // the pattern of the finest stored matrix
  ColumnColors colors_;  // the column colouring of graph_, if that matrix is found by probing
  std::vector<Coarsening> steps_;
  // Whether the aggregates leave out many nodes that other values of K could couple strongly. If
  // so, the next update plans again.
  bool provisional_ = false;

  // While planning: the singletons of the level that the set-up has reached.
  Singletons singletons_;
  // The level on which the singletons are released for aggregation, or 0 if there is none. That
  // level gets extra sweeps.
  std::size_t release_level_ = 0;

  std::shared_ptr<AuxiliarySpaces<T>> auxiliary_;
  Cycle<T> cycle_;
  std::vector<double> entries_;  // [level]: the global number of matrix entries, 0 if matrix-free
  DeviceArray<T> load_;          // the gathered load, if the subsystem is not the whole system

  std::optional<std::vector<DofHandlerBase>> parents_;  // set by coarsen_by_grids
};

}  // namespace cementite::detail
