// The tables that an assembly plan builds on demand and caches, and its reports of failed cells.

#include "cementite/fem/assembly/plan/plan.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/team.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/numbering/spatial_order.hpp"

namespace cementite::detail {
namespace {

// Renumbers each incidence entry, item * n + local node, with the item's position in the chunk that
// owns the node.
DeviceArray<Index> chunk_sources(const ExecutionSpace& space, const ItemTable& table,
                                 const Incidence& incidence, const Patches& patches) {
  const int n = table.nodes_per_item;
  const auto nodes = table.nodes;
  const auto size = static_cast<GlobalIndex>(nodes.size());
  const auto sources = allocate<Index>(space, "Cementite::AssemblyPlan::sources", size);
  for_each(
      space, "Cementite::AssemblyPlan::sources", size, KOKKOS_LAMBDA(GlobalIndex k) {
        const Index entry = incidence.entries(k);
        const Index patch = nodes(entry) / patches.nodes_per_patch;
        const Index first = patches.offsets(patch);
        const Index at =
            lower_bound(patches.items.data(), first, patches.offsets(patch + 1), entry / n);
        sources(k) = (at - first) * n + entry % n;
      });
  return sources;
}

}  // namespace

ItemsView AssemblyPlan::items() const {
  const Numbering& nodes = numbering(dofs_);
  return {table_.nodes.data(),
          table_.ids.data(),
          sides_.data(),
          nodes.first_dofs.data(),
          nodes.coordinates.data(),
          reinterpret_cast<const DerivativeTables*>(derivatives_.data())};
}

bool AssemblyPlan::check_failure() {
  const auto cells = to_host(space(), failure_);
  if (*std::min_element(cells.begin(), cells.end()) == FailureView::none) return true;
  fill(space(), failure_, +FailureView::none);
  if (const Index cell = cells[FailureView::inverted]; cell != FailureView::none) {
    throw InputError(text(dofs_.grid().describe_cell(cell),
                          " is inverted or degenerate: its Jacobian determinant is not positive; "
                          "check the order of its nodes, or remesh"));
  }
  if (cells[FailureView::asymmetric] != FailureView::none) return false;
  throw InputError(text("the element routine gives ",
                        dofs_.grid().describe_cell(cells[FailureView::masked]),
                        " an entry that is not zero, but that the matrix's coupling mask leaves "
                        "out; widen the mask"));
}

// Cells on a chunk's boundary are computed again for the next chunk, so a GPU gets a large buffer.
GlobalIndex AssemblyPlan::buffer_limit() {
  if (!chosen_buffer_limit) {
    std::size_t limit = std::size_t{1} << 28;
#ifdef KOKKOS_ENABLE_CUDA
    std::size_t free = 0;
    std::size_t total = 0;
    current_stream(space());
    check_cuda(cudaMemGetInfo(&free, &total), "asking for the free memory");
    limit = max(limit, min(total / 16, free / 4));
#endif
    chosen_buffer_limit = static_cast<GlobalIndex>(limit);
  }
  return *chosen_buffer_limit;
}

const Incidence& AssemblyPlan::incidence() {
  if (!incidence_) incidence_ = make_incidence(space(), table_.nodes, table_.n_nodes);
  return *incidence_;
}

const Coloring& AssemblyPlan::coloring() {
  if (!coloring_) {
    coloring_ = color_on_device(space(), table_.nodes, table_.nodes_per_item, table_.n_nodes);
  }
  return *coloring_;
}

const Patches& AssemblyPlan::patches(Index nodes_per_patch) {
  if (!patches_.contains(nodes_per_patch)) {
    patches_[nodes_per_patch] = make_patches(space(), table_, nodes_per_patch);
  }
  return patches_[nodes_per_patch];
}

const std::uint8_t* AssemblyPlan::conflict_rounds(Index nodes_per_patch) {
  if (!conflict_rounds_.contains(nodes_per_patch)) {
    conflict_rounds_[nodes_per_patch] =
        make_conflict_rounds(space(), table_, incidence(), nodes_per_patch);
  }
  return conflict_rounds_[nodes_per_patch].data();
}

const Chunks& AssemblyPlan::chunks(Index max_items) {
  if (chunks_.contains(max_items)) return chunks_[max_items];
  if (n_items() <= max_items) {
    return chunks_[max_items] = {table_.n_nodes, {0, n_items()}, {}, incidence().entries};
  }
  // Estimate the nodes per chunk from the mean items per node, then halve until every chunk fits.
  GlobalIndex nodes = spatial_leaf;
  while (2 * nodes * n_items() < GlobalIndex{max_items} * table_.n_nodes) nodes *= 2;
  for (;; nodes /= 2) {
    const Patches candidate = make_patches(space(), table_, static_cast<Index>(nodes));
    if (nodes > 1 && longest_row(space(), candidate.offsets) > max_items) continue;
    return chunks_[max_items] = {candidate.nodes_per_patch, to_host(space(), candidate.offsets),
                                 candidate.items,
                                 chunk_sources(space(), table_, incidence(), candidate)};
  }
}

void AssemblyPlan::bind(const std::shared_ptr<const SparsityPattern>& pattern) {
  if (pattern == pattern_) return;
  bool known = false;
  for (const auto& own : DofHandlerAccess::patterns(dofs_)) known = known || own.lock() == pattern;
  if (!known) {
    throw InputError(
        "the matrix does not belong to the assembler's dof handler; make it with allocate_matrix "
        "from the same handler");
  }
  if (on_interface() && !pattern->interfaces) {
    throw InputError(
        "the matrix has no entries for the dofs of two cells that share a facet; allocate it with "
        "Coupling{.interfaces = true}");
  }
  pattern_ = pattern;
  has_long_rows_ = most_slots(space(), rows(), table_.n_nodes) > 1 << 16;
  slots_.reset();
  largest_patches_.clear();
  schedules_.clear();
}

NodeRowsView AssemblyPlan::rows() const {
  const int unit = dofs_.fields().front().n_components;
  bool uniform = true;
  for (const FieldInfo& field : dofs_.fields()) uniform = uniform && field.n_components == unit;
  return {pattern_->view(), numbering(dofs_).first_dofs.data(), uniform ? unit : 1, uniform};
}

bool AssemblyPlan::needs_search() const {
  const auto continuous = [](const FieldInfo& field) {
    return field.family != Family::discontinuous_lagrange;
  };
  return pattern_->masked || has_long_rows_ ||
         (on_interface() && std::ranges::any_of(fields_, continuous));
}

SlotsView AssemblyPlan::slots() {
  if (!slots_) slots_ = make_slots(space(), table_, rows());
  return slots_->view();
}

Index AssemblyPlan::largest_patch(Index nodes_per_patch) {
  if (!largest_patches_.contains(nodes_per_patch)) {
    largest_patches_[nodes_per_patch] =
        detail::largest_patch(space(), rows(), table_.n_nodes, nodes_per_patch);
  }
  return largest_patches_[nodes_per_patch];
}

const Schedule* AssemblyPlan::schedule(const ScheduleRequest& request) {
  if (!schedules_.contains(request)) {
    const TeamLimits limits = team_limits(space());
    const std::size_t available = limits.scratch / request.blocks - limits.scratch_reserve;
    const auto fits = [&](Index nodes) {
      return largest_patch(nodes) < 1 << 16 &&
             request.bytes(largest_patch(nodes), nodes) <= available;
    };
    // Large patches share fewer cells, but a small problem needs enough patches to fill the device.
    Index nodes = spatial_leaf;
    while (table_.n_nodes / (2 * nodes) >= limits.n_processors * request.blocks &&
           fits(2 * nodes)) {
      nodes *= 2;
    }
    std::optional<Schedule> schedule;
    if (fits(nodes) && most_slots(space(), rows(), table_.n_nodes) <= 1 << 8) {
      // If a patch needs too many batches, smaller patches may still work.
      for (; !schedule && nodes >= spatial_leaf; nodes /= 2) {
        schedule = make_schedule(space(), table_, rows(), nodes, request.batch_size);
      }
    }
    if (const auto& all = numbering(dofs_).orientations; schedule && all.size() > 0) {
      schedule->orientations = take_rows(space(), all, 1, schedule->items.ids);
    }
    schedules_[request] = std::move(schedule);
  }
  const auto& schedule = schedules_[request];
  return schedule ? &*schedule : nullptr;
}

char* AssemblyPlan::buffer_bytes(Buffer which, GlobalIndex bytes) {
  auto& buffer = buffers_[which];
  if (static_cast<GlobalIndex>(buffer.size()) < bytes) {
    buffer = {};  // free the old buffer before the larger one is allocated
    buffer = allocate<char>(space(), "Cementite::AssemblyPlan::buffer", bytes);
  }
  return buffer.data();
}

void AssemblyPlan::upload(const std::string& key, std::span<const std::byte> bytes) {
  const std::span<const char> data(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  constants_[key] = to_device(space(), "Cementite::AssemblyPlan::constant", data);
}

}  // namespace cementite::detail
