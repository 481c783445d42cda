// Builds the table of coupled dof classes, including the couplings that condensation adds.

#include "cementite/fem/dofs/sparsity/coupling_mask.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

std::vector<int> fields_by_component(const DofHandlerBase& dofs) {
  std::vector<int> fields;
  for (int f = 0; f < std::ssize(dofs.fields()); ++f) {
    fields.insert(fields.end(), dofs.fields()[f].n_components, f);
  }
  return fields;
}

void check_size(const std::vector<std::vector<bool>>& mask, std::size_t n, const char* what) {
  for (const auto& row : mask) {
    if (mask.size() == n && row.size() == n) continue;
    throw InputError(text("the coupling mask of ", what, " is ", mask.size(), " by ", row.size(),
                          ", but the dof handler has ", n, " ", what, "; give ", n, " rows of ",
                          n));
  }
}

// Returns the component of each local dof, padded with zeros to `size` entries.
DeviceArray<Index> components_by_dof(const DofHandlerBase& dofs, Index size) {
  std::vector<Index> by_local_node;
  Index first = 0;
  for (const FieldInfo& field : dofs.fields()) {
    by_local_node.insert(by_local_node.end(), field.n_nodes, first);
    first += field.n_components;
  }
  const auto& space = dofs.context().space();
  const auto firsts = to_device(space, "Cementite::Mask::first_components", by_local_node);
  const auto result = allocate_filled<Index>(space, "Cementite::Mask::classes", size);
  const Numbering& nodes = numbering(dofs);
  const Index* first_dofs = nodes.first_dofs.data();
  const Index* entries = nodes.first_entries.data();
  const int width = nodes.nodes_per_cell;
  for_each(
      space, "Cementite::Mask::classes", nodes.n_nodes, KOKKOS_LAMBDA(Index node) {
        for (Index dof = first_dofs[node]; dof < first_dofs[node + 1]; ++dof) {
          result(dof) = firsts(entries[node] % width) + dof - first_dofs[node];
        }
      });
  return result;
}

// Sets the flags that any part has set. Collective.
void unite(const Communicator& ranks, std::vector<std::uint8_t>& flags) {
  std::vector<double> counts(flags.begin(), flags.end());
  ranks.sum(counts);
  for (std::size_t k = 0; k < flags.size(); ++k) flags[k] = counts[k] > 0 ? 1 : 0;
}

// Moves the first dof of each master's block into its class of masters, in the owners' `classes`.
// Returns the classes of the blocks of this part's dependent dofs and of their masters, by the
// global numbers of their first dofs. Collective.
std::map<Index, Index> classify_masters(const ConstraintRows& resolved, int block_size, int n,
                                        std::vector<Index>& classes) {
  std::vector<Index> masters;
  for (const MultiPointConstraint& mpc : resolved.list()) {
    for (const AffineTerm& term : mpc.terms) {
      if (!resolved.is_constant(term.dof)) masters.push_back(term.dof / block_size * block_size);
    }
  }
  const OwnerLookup lookup(resolved.dofs(), std::move(masters));
  for (const Index dof : joined(lookup.asked())) classes[dof] = n + classes[dof] % n;
  const auto found = lookup.fetch<Index>([&](Index dof) { return classes[dof]; });
  std::map<Index, Index> named;
  for (std::size_t k = 0; k < found.size(); ++k) named[lookup.numbers()[k]] = found[k];
  for (const MultiPointConstraint& mpc : resolved.list()) {
    const Index block = mpc.dof / block_size * block_size;
    named[block] = classes[block - resolved.dofs().first()];
  }
  return named;
}

// No mask drops the diagonal block of a dependent dof. Condensing that block couples the dof's
// masters to each other and to the other dofs of the block, so the table must keep those pairs.
void keep_diagonals(const ConstraintRows& resolved, const std::map<Index, Index>& classes,
                    int block_size, int n_classes, std::vector<std::uint8_t>& table) {
  const auto block_of = [&](Index dof) { return dof / block_size * block_size; };
  std::map<Index, std::set<Index>> coupled;
  for (const MultiPointConstraint& mpc : resolved.list()) {
    std::set<Index>& blocks = coupled[block_of(mpc.dof)];
    if (block_size > 1) blocks.insert(block_of(mpc.dof));
    for (const AffineTerm& term : mpc.terms) {
      if (!resolved.is_constant(term.dof)) blocks.insert(block_of(term.dof));
    }
  }
  for (const auto& entry : coupled) {
    for (const Index row : entry.second) {
      for (const Index column : entry.second) {
        if (row != column) table[classes.at(row) * n_classes + classes.at(column)] = 1;
      }
    }
  }
}

}  // namespace

std::vector<std::uint8_t> component_mask(const DofHandlerBase& dofs, const Coupling& coupling,
                                         int block_size) {
  const std::vector<int> field = fields_by_component(dofs);
  const std::size_t n = field.size();
  check_size(coupling.fields, dofs.fields().size(), "fields");
  check_size(coupling.components, n, "components");
  std::vector<std::uint8_t> mask(n * n);
  const std::size_t b = block_size;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      if (!coupling.fields.empty() && !coupling.fields[field[i]][field[j]]) continue;
      if (!coupling.components.empty() && !coupling.components[i][j]) continue;
      for (std::size_t k = 0; k < b * b; ++k) mask[(i / b * b + k / b) * n + j / b * b + k % b] = 1;
    }
  }
  if (std::count(mask.begin(), mask.end(), 0) == 0) mask.clear();
  return mask;
}

Mask make_mask(const DofHandlerBase& dofs, const IndexMap& columns,
               const std::vector<std::uint8_t>& by_component, int block_size,
               const ResolvedConstraints* resolved) {
  const auto& space = dofs.context().space();
  const auto n = static_cast<int>(fields_by_component(dofs).size());
  DeviceArray<Index> classes = components_by_dof(dofs, columns.n_local());
  // [class][component]: whether the class has the couplings of the component
  std::vector<std::uint8_t> inherits(2 * by_component.size());
  for (int c = 0; c < 2 * n; ++c) inherits[c * n + c % n] = 1;
  std::vector<std::uint8_t> table(4 * by_component.size());
  if (resolved != nullptr) {
    const ConstraintRows& rows = resolved->rows();
    std::vector<Index> host = to_host(space, classes);
    const std::map<Index, Index> named = classify_masters(rows, block_size, n, host);
    for (const MultiPointConstraint& mpc : rows.list()) {
      const Index component = host[mpc.dof - columns.first_owned()] % n;
      for (const AffineTerm& term : mpc.terms) {
        if (rows.is_constant(term.dof)) continue;
        inherits[named.at(term.dof / block_size * block_size) * n + component] = 1;
      }
    }
    keep_diagonals(rows, named, block_size, 2 * n, table);
    unite(columns.communicator(), inherits);
    unite(columns.communicator(), table);
    classes = to_device(space, classes.label(), host);
    columns.update_ghosts(classes);
  }
  std::vector<std::pair<int, int>> pairs;
  for (int k = 0; k < 2 * n * n; ++k) {
    if (inherits[k] != 0) pairs.emplace_back(k / n, k % n);
  }
  for (const auto& [row, i] : pairs) {
    for (const auto& [column, j] : pairs) table[row * 2 * n + column] |= by_component[i * n + j];
  }
  return {classes, to_device(space, "Cementite::Mask::table", table), 2 * n, block_size};
}

}  // namespace cementite::detail
