// Expands the terms of hanging nodes to their components. No master hangs, so nothing has to be
// eliminated.

#include "cementite/fem/dofs/constraints/hanging_rows.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"

namespace cementite::detail {
namespace {

// The terms of one component of an owned node.
struct HangingTerms {
  HangingView hanging;
  const std::uint8_t* prescribed;
  Index n_owned;
  Index n_local;

  [[nodiscard]] KOKKOS_FUNCTION AffineTerm term(Index dof, double weight) const {
    return {dof < n_owned ? dof : n_local + (dof - n_owned), weight};
  }

  // Calls `tie` for each term in the dof's row or column of C, and `source` for each one of its g.
  template <class Tie, class Source>
  KOKKOS_FUNCTION void of(Index node, int c, const Tie& tie, const Source& source) const {
    const Index* first = hanging.first_dofs;
    if (prescribed[first[node] + c] != 0) return;
    hanging.for_each_master(node, [&](Index master, double weight) {
      if (prescribed[first[master] + c] != 0) {
        source(term(first[master] + c, weight));
      } else {
        tie(term(first[master] + c, weight));
      }
    });
    hanging.for_each_dependent(
        node, [&](Index other, double weight) { tie(term(first[other] + c, weight)); });
  }
};

}  // namespace

MpcList hanging_rows(const DofHandlerBase& dofs) {
  const IndexMap& map = *dofs.map();
  require_dofs_fit_index(map);
  const ExecutionSpace& space = dofs.context().space();
  const HangingNodes& hanging = *numbering(dofs).hanging;
  const auto offsets = to_host(space, hanging.offsets);
  const auto masters =
      to_host(space, take_rows(space, numbering(dofs).first_dofs, 1, hanging.masters));
  const auto weights = to_host(space, hanging.weights);
  const auto first = to_host(space, numbering(dofs).first_dofs);
  MpcList rows;
  for (Index node = 0, end = numbering(dofs).n_owned_nodes; node < end; ++node) {
    if (offsets[node] == offsets[node + 1]) continue;
    for (int c = 0; c < first[node + 1] - first[node]; ++c) {
      std::vector<AffineTerm> terms;
      terms.reserve(offsets[node + 1] - offsets[node]);
      for (Index k = offsets[node]; k < offsets[node + 1]; ++k)
        terms.push_back({global_dof(map, masters[k] + c), weights[k]});
      rows.push_back({global_dof(map, first[node] + c), std::move(terms)});
    }
  }
  return rows;
}

ConstraintArrays hanging_arrays(const DofHandlerBase& dofs,
                                const DeviceArray<std::uint8_t>& prescribed) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::ResolvedConstraints::hanging";
  const char* what = "terms in the constraints of its hanging nodes";
  const Index n_nodes = numbering(dofs).n_owned_nodes;
  const Index n_owned = dofs.map()->n_owned();
  const HangingTerms rows{hanging_view(dofs), prescribed.data(), n_owned, dofs.map()->n_local()};
  const Index* first = rows.hanging.first_dofs;
  const auto offsets = allocate_filled<Index>(space, label, GlobalIndex{rows.n_local} + 1);
  const auto starts = allocate_filled<Index>(space, label, GlobalIndex{n_owned} + 1);
  const auto marks = allocate_filled<Index>(space, label, GlobalIndex{n_owned} + 1);
  for_each(
      space, label, n_nodes, KOKKOS_LAMBDA(Index node) {
        for (Index dof = first[node]; dof < first[node + 1]; ++dof) {
          rows.of(
              node, dof - first[node], [&](AffineTerm) { ++offsets(dof); },
              [&](AffineTerm) { ++starts(dof); });
          marks(dof) = rows.hanging.hangs(node) ? 1 : 0;
        }
      });
  const auto terms =
      allocate<AffineTerm>(space, label, checked_index(exclusive_scan(space, offsets), what));
  const auto sources =
      allocate<AffineTerm>(space, label, checked_index(exclusive_scan(space, starts), what));
  for_each(
      space, label, n_nodes, KOKKOS_LAMBDA(Index node) {
        for (Index dof = first[node]; dof < first[node + 1]; ++dof) {
          Index next_term = offsets(dof);
          Index next_source = starts(dof);
          rows.of(
              node, dof - first[node], [&](AffineTerm term) { terms(next_term++) = term; },
              [&](AffineTerm term) { sources(next_source++) = term; });
        }
      });
  const auto dependent = list_marked(space, marks);
  const auto count = static_cast<Index>(dependent.size());
  const auto source_offsets = allocate<Index>(space, label, GlobalIndex{count} + 1);
  for_each(
      space, label, GlobalIndex{count} + 1,
      KOKKOS_LAMBDA(Index k) { source_offsets(k) = starts(k < count ? dependent(k) : n_owned); });
  return {offsets, terms, dependent, source_offsets, sources};
}

}  // namespace cementite::detail
