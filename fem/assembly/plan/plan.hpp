#pragma once

// The assembly plan: all the tables that an assembler precomputes for one group of like items, and
// the functions that run a list of plans around a halo exchange.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/assembly/kernels/items.hpp"
#include "cementite/fem/assembly/plan/patches.hpp"
#include "cementite/fem/assembly/plan/selection.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/grid/coloring/device_coloring.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/linalg/routine_checks/reads.hpp"

namespace cementite::detail {

/// The parameters of PatchKernel that a Schedule has to satisfy.
struct ScheduleRequest {
  int batch_size;  ///< the lanes of a team
  int blocks;      ///< teams that should fit on a multiprocessor
  int scalar_bytes;
  int n_components;

  /// The scratch memory of a patch: its entries of K and f, and the offset of each node's rows.
  [[nodiscard]] std::size_t bytes(Index entries, Index nodes) const {
    return (std::size_t(entries) + std::size_t(nodes) * n_components) * scalar_bytes +
           (nodes + 1) * sizeof(std::uint16_t);
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparison with 0
  friend auto operator<=>(const ScheduleRequest&, const ScheduleRequest&) = default;
};

/// A division of the nodes into *chunks*: patches that are small enough for the element matrices of
/// one chunk to fit the buffer.
struct Chunks {
  Index nodes_per_chunk = 0;
  std::vector<Index> offsets;  ///< [chunk + 1], into `items`
  DeviceArray<Index> items;    ///< empty if a single chunk holds all items, in order
  DeviceArray<Index> sources;  ///< the incidence entries, with items counted within the chunk
};

/// A quadrature rule with its type erased. It returns the points on a shape, given the highest
/// Basis::degree among the fields.
using RulePoints = std::function<std::vector<QuadraturePoint>(Shape, int degree)>;

RulePoints rule_points(DefaultQuadrature);
RulePoints rule_points(const CustomQuadrature& rule);

template <int Order, QuadratureFamily Family>
RulePoints rule_points(QuadratureRule<Order, Family>) {
  return [](Shape shape, int) { return quadrature_points(shape, Order, Family); };
}

/// Which results may depend on a value that a routine carries between loop iterations; see
/// routine/dependence.hpp.
enum class Dependence {
  none,
  vector,  ///< fe or the point data, but not Ke
  matrix,  ///< Ke, and possibly the rest
};

/// The data that an assembler precomputes for a Selection and reuses at each reassembly. Most
/// tables are built on the device when they are first asked for.
class AssemblyPlan {
 public:
  AssemblyPlan(const DofHandlerBase& dofs, const Selection& selection, const RulePoints& rule);

  [[nodiscard]] const DofHandlerBase& dofs() const { return dofs_; }
  [[nodiscard]] const ExecutionSpace& space() const { return dofs_.context().space(); }
  [[nodiscard]] const ItemTable& table() const { return table_; }
  [[nodiscard]] Index n_items() const { return table_.size(); }
  /// Whether the items lie on the partition boundary, where they may have ghost nodes.
  [[nodiscard]] bool on_partition_boundary() const { return on_partition_boundary_; }

  /// This plan's share of the global number of items. The sum over an assembler's plans counts each
  /// item of each part once.
  [[nodiscard]] GlobalIndex n_counted() const { return n_counted_; }

  [[nodiscard]] ItemsView items() const;

  /// The block of an item's cell 0, or of an interface's cell 1.
  [[nodiscard]] const CellBlock& block(int cell = 0) const { return blocks_[cell]; }
  [[nodiscard]] bool on_facets() const { return on_facets_; }  ///< or on interfaces
  [[nodiscard]] bool on_interface() const { return blocks_.size() > 1; }

  /// Whether each item is only a piece of a facet of cell 0, which is coarser than cell 1.
  [[nodiscard]] bool on_pieces() const { return on_pieces_; }

  /// The kind of cell that gives the geometric map of cell 0 or 1. It is the block's own kind,
  /// except that quadratic simplices count as linear while all their edge nodes are midpoints.
  CellKind geometry(int cell = 0);

  /// Whether the first field's shape functions are also those of the geometric map, and the cells
  /// have the dimension of the space.
  bool is_isoparametric();

  /// The fields of an item. On an interface, each has the nodes of cell 0, then those of cell 1.
  [[nodiscard]] const std::vector<FieldInfo>& fields() const { return fields_; }
  [[nodiscard]] int n_dofs() const { return count_dofs(fields_); }

  [[nodiscard]] const std::vector<QuadraturePoint>& points() const { return points_; }

  /// The sides of the reference shape on which the points can lie in cell 0 or 1. A facet of
  /// another shape than this plan's items is listed with no vertices.
  [[nodiscard]] const std::vector<Side>& sides(int cell) const { return reference_sides_[cell]; }

  /// [item]: the item's position in the caller's list, or its cell's number if there was no list.
  [[nodiscard]] const DeviceArray<Index>& origins() const { return origins_; }

  /// [item]: cell 1 of an interface, and the index of its side in sides(1).
  [[nodiscard]] const Index* neighbors() const { return neighbors_.data(); }
  [[nodiscard]] const Index* neighbor_sides() const { return neighbor_sides_.data(); }

  [[nodiscard]] FailureView failure() const { return {failure_.data()}; }

  /// Waits for the kernels, and throws an InputError if one has reported an inverted cell or a
  /// masked entry. Returns false if the only failure is a Ke that was assumed to be symmetric and
  /// is not.
  bool check_failure();

  /// Tables that depend only on the items; see patches.hpp. A chunk has at most `max_items` items,
  /// unless a single node has more.
  const Incidence& incidence();
  const Coloring& coloring();
  const Patches& patches(Index nodes_per_patch);
  const std::uint8_t* conflict_rounds(Index nodes_per_patch);
  const Chunks& chunks(Index max_items);

  /// Sets the sparsity pattern that the functions below refer to. Throws an InputError if the
  /// pattern belongs to another dof handler, or lacks the coupling across interfaces.
  void bind(const std::shared_ptr<const SparsityPattern>& pattern);
  [[nodiscard]] NodeRowsView rows() const;

  /// Whether entries must be found by searching the rows, because slots cannot be used: the pattern
  /// is masked, a row is too long, or an item has the same node twice.
  [[nodiscard]] bool needs_search() const;

  SlotsView slots();
  Index largest_patch(Index nodes_per_patch);

  /// The schedule for PatchKernel. Null if the rows are too long, or too many cells meet in a node.
  const Schedule* schedule(const ScheduleRequest& request);

  /// The buffers hold stored element matrices, element vectors, the Ke of each worker of
  /// CellKernel, and the results of ChecksumKernel.
  enum Buffer { matrices, vectors, worker_matrices, mismatches };

  /// Uninitialised device memory for `size` values, which is kept from one assembly to the next.
  template <class T>
  T* buffer(Buffer which, GlobalIndex size) {
    return reinterpret_cast<T*>(buffer_bytes(which, size * static_cast<GlobalIndex>(sizeof(T))));
  }

  /// A small table on the device, cached under `key`. The first call gets it from `make()`, which
  /// returns a std::vector.
  template <class Make>
  const auto* constant(const std::string& key, const Make& make) {
    using T = typename decltype(make())::value_type;
    if (!constants_.contains(key)) upload(key, std::as_bytes(std::span<const T>(make())));
    return reinterpret_cast<const T*>(constants_.at(key).data());
  }

  /// The most bytes that stored element matrices may take while they wait to be added.
  GlobalIndex buffer_limit();

  /// The version of the grid's coordinates at which all parts last ran the plan with no failure.
  int verified_version = -1;

  /// Tests set these to override the buffer limit and the compiler's dependence analysis.
  std::optional<GlobalIndex> chosen_buffer_limit;
  std::optional<Dependence> assumed_dependence;

 private:
  char* buffer_bytes(Buffer which, GlobalIndex bytes);
  void upload(const std::string& key, std::span<const std::byte> bytes);

  DofHandlerBase dofs_;  // declared first, to keep Kokkos alive for the other members
  bool on_partition_boundary_;
  bool on_facets_;
  bool on_pieces_;
  GlobalIndex n_counted_;
  ItemTable table_;
  std::vector<CellBlock> blocks_;
  std::vector<FieldInfo> fields_;
  std::vector<QuadraturePoint> points_;
  std::vector<Side> reference_sides_[2];
  DeviceArray<Index> origins_, sides_, neighbors_, neighbor_sides_;
  DeviceArray<Index> failure_;
  DeviceArray<char> derivatives_;  // a DerivativeTables, and then its rows
  bool straight_ = false;
  int straight_version_ = -1;  // the version of the grid's coordinates that `straight_` is for
  std::optional<Incidence> incidence_;
  std::optional<Coloring> coloring_;
  std::map<Index, Patches> patches_;
  std::map<Index, DeviceArray<std::uint8_t>> conflict_rounds_;
  std::map<Index, Chunks> chunks_;
  DeviceArray<char> buffers_[4];
  std::map<std::string, DeviceArray<char>> constants_;

  std::shared_ptr<const SparsityPattern> pattern_;
  bool has_long_rows_ = false;
  std::optional<Slots> slots_;
  std::map<Index, Index> largest_patches_;
  std::map<ScheduleRequest, std::optional<Schedule>> schedules_;
};

/// The host tables for CellTables::functions and CellTables::geometry, of an item's cell 0 or 1.
std::vector<double> tabulate_functions(const AssemblyPlan& plan, int cell);
std::vector<double> tabulate_geometry(const AssemblyPlan& plan, int cell, CellKind kind);

/// The same for CellTables::vectors and CellTables::oriented_nodes.
std::vector<double> tabulate_vectors(const AssemblyPlan& plan, int cell);
std::vector<OrientedNode> oriented_nodes(const AssemblyPlan& plan, int cell);

/// A DerivativeTables on the device, followed by its rows.
DeviceArray<char> make_derivative_tables(const AssemblyPlan& plan);

/// The quadrature weights, followed by the normal of each side of cell 0 or 1 as [side][3].
std::vector<double> tabulate_rule(const AssemblyPlan& plan, int cell);

/// The plans of an assembler, of which there is at least one. Copies share the plans.
using Plans = std::vector<std::shared_ptr<AssemblyPlan>>;

Plans make_plans(const DofHandlerBase& dofs, const std::vector<Selection>& selections,
                 const RulePoints& rule);

/// One more than the largest of the plans' origins, or 0 if they have no items.
Index count_origins(const Plans& plans);

/// Calls `step(k)` for each plan k, and overlaps the halo exchange of `reads` with the interior
/// plans. Plans with no items are skipped, except the first, which overwrites the target.
void overlap(const Plans& plans, const Reads& reads, const std::function<void(std::size_t)>& step);

/// Whether run_plans has found the cells valid since the grid's nodes last moved.
bool are_verified(const Plans& plans);

/// Like overlap(), but then waits for the kernels, and throws on all parts if a step or a kernel
/// has failed on any. If a Ke that is declared symmetric is not, its part first runs all plans
/// again with `in_full`, which must not assume symmetry.
void run_plans(const Plans& plans, const Reads& reads, const std::function<void(std::size_t)>& step,
               const std::function<void(std::size_t)>& in_full = nullptr);

}  // namespace cementite::detail
