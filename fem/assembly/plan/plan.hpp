#pragma once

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

/// What a kernel that sums whole cells in scratch asks of a schedule.
struct ScheduleRequest {
  int batch_size;
  int blocks;  ///< teams that should fit on a multiprocessor
  int scalar_bytes;
  int n_components;

  /// The scratch of a patch: its entries of K and f, and where each node's rows start.
  [[nodiscard]] std::size_t bytes(Index entries, Index nodes) const {
    return (std::size_t(entries) + std::size_t(nodes) * n_components) * scalar_bytes +
           (nodes + 1) * sizeof(std::uint16_t);
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparison with 0
  friend auto operator<=>(const ScheduleRequest&, const ScheduleRequest&) = default;
};

/// Patches small enough that the element matrices of one fit a buffer.
struct Chunks {
  Index nodes_per_chunk = 0;
  std::vector<Index> offsets;  ///< [chunk + 1], into `items`
  DeviceArray<Index> items;    ///< empty if one chunk holds them all, in order
  DeviceArray<Index> sources;  ///< the incidence's places, with items counted within the chunk
};

/// A rule as the code that is compiled once sees it: its points on a shape, given the highest
/// Basis::degree among the fields.
using RulePoints = std::function<std::vector<QuadraturePoint>(Shape, int degree)>;

RulePoints rule_points(DefaultQuadrature);
RulePoints rule_points(const CustomQuadrature& rule);

template <int Order, QuadratureFamily Family>
RulePoints rule_points(QuadratureRule<Order, Family>) {
  return [](Shape shape, int) { return quadrature_points(shape, Order, Family); };
}

/// What may depend on a value that a routine carries through its loops; see dependence.hpp.
enum class Dependence {
  none,
  vector,  ///< fe or the point data, but not Ke
  matrix,
};

/// All that an assembler works out for a selection of like items before a routine runs, and reuses
/// at each reassembly. Each part is built on the device when it is first asked for.
class AssemblyPlan {
 public:
  AssemblyPlan(const DofHandlerBase& dofs, const Selection& selection, const RulePoints& rule);

  [[nodiscard]] const DofHandlerBase& dofs() const { return dofs_; }
  [[nodiscard]] const ExecutionSpace& space() const { return dofs_.context().space(); }
  [[nodiscard]] const ItemTable& table() const { return table_; }
  [[nodiscard]] Index n_items() const { return table_.size(); }
  [[nodiscard]] bool on_rim() const { return on_rim_; }

  /// Summed over an assembler's plans, its items on all parts.
  [[nodiscard]] GlobalIndex n_counted() const { return n_counted_; }

  [[nodiscard]] ItemsView items() const;

  /// The block of an item's cell 0, or of an interface's cell 1.
  [[nodiscard]] const CellBlock& block(int cell = 0) const { return blocks_[cell]; }
  [[nodiscard]] bool on_facets() const { return on_facets_; }  ///< or on interfaces
  [[nodiscard]] bool on_interface() const { return blocks_.size() > 1; }

  /// The kind of cell that maps them: the block's own, or the linear one while they are simplices
  /// whose other nodes all lie midway between the vertices.
  CellKind geometry(int cell = 0);

  /// Whether the first field's functions are those that map the cells, which fill their space.
  bool is_isoparametric();

  /// The fields of an item. On an interface, each has the nodes of cell 0, then those of cell 1.
  [[nodiscard]] const std::vector<FieldInfo>& fields() const { return fields_; }
  [[nodiscard]] int n_dofs() const { return count_dofs(fields_); }

  [[nodiscard]] const std::vector<QuadraturePoint>& points() const { return points_; }

  /// Where the points can lie in cell 0 or 1. Facets that no item can be have no vertices.
  [[nodiscard]] const std::vector<Side>& sides(int cell) const { return frames_[cell]; }

  /// [item]: its cell's number, or its place in the caller's list.
  [[nodiscard]] const DeviceArray<Index>& origins() const { return origins_; }

  /// [item]: an interface's other cell, and which of its sides.
  [[nodiscard]] const Index* neighbors() const { return neighbors_.data(); }
  [[nodiscard]] const Index* neighbor_sides() const { return neighbor_sides_.data(); }

  [[nodiscard]] FailureView failure() const { return {failure_.data()}; }

  /// Waits for the kernels, and throws if one has recorded a failure. Returns false if all that
  /// they found is a Ke that was taken to be symmetric and is not.
  bool check_failure();

  const Incidence& incidence();
  const Coloring& coloring();
  const Patches& patches(Index nodes_per_patch);
  const std::uint8_t* turns(Index nodes_per_patch);
  const Chunks& chunks(Index max_items);

  /// Sets the pattern that the parts below refer to.
  void bind(const std::shared_ptr<const SparsityPattern>& pattern);
  [[nodiscard]] NodeRowsView rows() const;

  /// Whether slots cannot serve: the pattern lacks entries or has too long a row, or an item has a
  /// node twice.
  [[nodiscard]] bool needs_search() const;

  SlotsView slots();
  Index largest_patch(Index nodes_per_patch);

  /// Null if the mesh's rows are too long, or too many cells meet in a node.
  const Schedule* schedule(const ScheduleRequest& request);

  enum Buffer { matrices, vectors, spare, verdicts };

  /// Memory that stays from one assembly to the next.
  template <class T>
  T* buffer(Buffer which, GlobalIndex size) {
    return reinterpret_cast<T*>(buffer_bytes(which, size * static_cast<GlobalIndex>(sizeof(T))));
  }

  /// A small table on the device, which `make` gives as a std::vector the first time.
  template <class Make>
  const auto* constant(const std::string& key, const Make& make) {
    using T = typename decltype(make())::value_type;
    if (!constants_.contains(key)) upload(key, std::as_bytes(std::span<const T>(make())));
    return reinterpret_cast<const T*>(constants_.at(key).data());
  }

  /// The most bytes that element matrices take while they wait to be added.
  GlobalIndex buffer_limit();

  /// For tests.
  std::optional<GlobalIndex> chosen_buffer_limit;
  std::optional<Dependence> assumed_dependence;

 private:
  char* buffer_bytes(Buffer which, GlobalIndex bytes);
  void upload(const std::string& key, std::span<const std::byte> bytes);

  DofHandlerBase dofs_;  // first: it keeps Kokkos alive for the rest
  bool on_rim_;
  bool on_facets_;
  GlobalIndex n_counted_;
  ItemTable table_;
  std::vector<CellBlock> blocks_;
  std::vector<FieldInfo> fields_;
  std::vector<QuadraturePoint> points_;
  std::vector<Side> frames_[2];
  DeviceArray<Index> origins_, sides_, neighbors_, neighbor_sides_;
  DeviceArray<Index> failure_;
  bool straight_ = false;
  int straight_version_ = -1;  // of the grid's coordinates
  std::optional<Incidence> incidence_;
  std::optional<Coloring> coloring_;
  std::map<Index, Patches> patches_;
  std::map<Index, DeviceArray<std::uint8_t>> turns_;
  std::map<Index, Chunks> chunks_;
  DeviceArray<char> buffers_[4];
  std::map<std::string, DeviceArray<char>> constants_;

  std::shared_ptr<const SparsityPattern> pattern_;
  bool has_long_rows_ = false;
  std::optional<Slots> slots_;
  std::map<Index, Index> largest_patches_;
  std::map<ScheduleRequest, std::optional<Schedule>> schedules_;
};

/// CellTables::functions and CellTables::geometry, of an item's cell 0 or 1.
std::vector<double> tabulate_functions(const AssemblyPlan& plan, int cell);
std::vector<double> tabulate_geometry(const AssemblyPlan& plan, int cell, CellKind kind);

/// The weights, then for each of cell 0's sides the three components of its normal.
std::vector<double> tabulate_rule(const AssemblyPlan& plan);

/// Never empty. Copies share the plans.
using Plans = std::vector<std::shared_ptr<AssemblyPlan>>;

Plans make_plans(const DofHandlerBase& dofs, const std::vector<Selection>& selections,
                 const RulePoints& rule);

/// Calls `step` with the number of each plan. The ghosts of `reads` travel during the plans that
/// need none. Plans with no items are passed over, but for the first, which overwrites.
void overlap(const Plans& plans, const Reads& reads, const std::function<void(std::size_t)>& step);

/// The same, and then all parts throw if a step or a kernel has failed on any. A part whose kernels
/// have found a Ke that is not symmetric, as declared, first runs all plans again with `in_full`.
void run_plans(const Plans& plans, const Reads& reads, const std::function<void(std::size_t)>& step,
               const std::function<void(std::size_t)>& in_full = nullptr);

}  // namespace cementite::detail
