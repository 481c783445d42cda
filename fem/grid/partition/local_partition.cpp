// Extracts each part of a mesh with its ghost layers, and sends it to its rank.

#include "cementite/fem/grid/partition/local_partition.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

Index& number_in(Index& member) { return member; }
Index& number_in(FacetIndex& member) { return member.cell; }

// Renumbers the members of each set by `numbers`, and drops those whose new number is negative.
template <class Sets>
Sets restricted(const Sets& sets, const std::vector<Index>& numbers) {
  Sets result;
  for (const auto& [name, members] : sets) {
    auto& kept = result[name];
    for (auto member : members) {
      number_in(member) = numbers[number_in(member)];
      if (number_in(member) >= 0) kept.push_back(member);
    }
  }
  return result;
}

// Visits every member of a MeshPart. Packing and unpacking share this list, so they cannot
// disagree.
template <class Values, class Sets>
void for_each_member(MeshPart& part, const Values& visit_values, const Sets& sets) {
  auto& [mesh, partition] = part;
  visit_values(mesh.kinds, mesh.coordinates, mesh.cells, mesh.source, mesh.cell_tags,
               mesh.embedding_dimension, mesh.cell_sections, partition.n_owned, partition.ids,
               partition.zones, partition.owners);
  const auto each = [&](auto& list, const auto& visit) {
    std::size_t size = list.size();
    visit_values(size);
    list.resize(size);
    for (auto& entry : list) visit(entry);
  };
  each(mesh.model.files, visit_values);
  each(mesh.model.notes, visit_values);
  each(mesh.model.sections, [&](DeckSection& s) {
    visit_values(s.idealization, s.thickness);
    for (auto* property : {&s.conductivity, &s.capacity, &s.young, &s.poisson, &s.density}) {
      visit_values(property->value, property->why_not);
    }
  });
  sets(mesh.cell_sets);
  sets(mesh.facet_sets);
  sets(mesh.node_sets);
}

void check_sets(const MeshData& mesh) {
  for (auto [name, set] : mesh.cell_sets) normalize_set("cell", name, set, mesh.n_cells());
  for (auto [name, set] : mesh.facet_sets) normalize_set(name, set, mesh.kinds, mesh.n_cells());
  for (auto [name, set] : mesh.node_sets) normalize_set("node", name, set, mesh.n_nodes());
}

}  // namespace

void put_part(Packet& packet, MeshPart part) {
  for_each_member(
      part, [&](const auto&... values) { (packet.put(values), ...); },
      [&](const auto& sets) {
        packet.put(sets.size());
        for (const auto& [name, members] : sets) {
          packet.put(name);
          packet.put(members);
        }
      });
}

MeshPart take_part(Packet& packet) {
  MeshPart part;
  for_each_member(
      part, [&](auto&... values) { (packet.take(values), ...); },
      [&](auto& sets) {
        for (auto count = packet.take<std::size_t>(); count > 0; --count) {
          packet.take(sets[packet.take<std::string>()]);
        }
      });
  return part;
}

PartExtractor::PartExtractor(const MeshData& mesh, const std::vector<int>& owners, int n_parts)
    : mesh_(mesh),
      owners_(owners),
      table_(cell_table(mesh)),
      around_(table_),
      cells_by_part_(n_parts),
      cell_numbers_(table_.n_cells(), -1),
      node_numbers_(table_.n_nodes, -1) {
  for (Index cell = 0; cell < table_.n_cells(); ++cell)
    cells_by_part_[owners[cell]].push_back(cell);
}

// Finds the part's cells by a breadth-first search from its owned cells, and fills `partition`.
// During the search, `cell_numbers_` holds each cell's Zone, and `node_numbers_` is 1 for a visited
// node that a lower part touches and 0 for another visited node.
std::vector<Index> PartExtractor::find_cells(int part, bool hold_all, LocalPartition& partition) {
  std::vector<Index> cells = cells_by_part_[part];
  partition.n_owned = static_cast<Index>(cells.size());
  const auto mark = [&](Index cell, Zone zone) { cell_numbers_[cell] = static_cast<Index>(zone); };
  for (const Index cell : cells) mark(cell, Zone::interior);
  for (Index k = 0; k < std::ssize(cells); ++k) {
    const Index cell = cells[k];
    if (static_cast<Zone>(cell_numbers_[cell]) == Zone::outer) continue;
    for (const Index node : table_[cell]) {
      if (node_numbers_[node] < 0) {
        node_numbers_[node] = 0;
        for (const Index other : around_[node]) {
          if (owners_[other] < part) node_numbers_[node] = 1;
          if (cell_numbers_[other] >= 0) continue;
          mark(other, k < partition.n_owned && owners_[other] > part ? Zone::partition_boundary
                                                                     : Zone::outer);
          cells.push_back(other);
        }
      }
      if (node_numbers_[node] == 1) mark(cell, Zone::partition_boundary);
    }
  }
  for (Index cell = 0; hold_all && cell < table_.n_cells(); ++cell) {
    if (cell_numbers_[cell] >= 0) continue;
    mark(cell, Zone::outer);
    cells.push_back(cell);
  }
  std::ranges::sort(cells.begin() + partition.n_owned, cells.end(), {},
                    [&](Index cell) { return std::pair(owners_[cell], cell); });
  for (Index k = 0; k < std::ssize(cells); ++k) {
    partition.ids.push_back(cells[k]);
    partition.zones.push_back(static_cast<Zone>(cell_numbers_[cells[k]]));
    if (k >= partition.n_owned) partition.owners.push_back(owners_[cells[k]]);
  }
  return cells;
}

MeshPart PartExtractor::extract(int part, bool hold_all) {
  MeshPart result;
  result.mesh = copy_cells(find_cells(part, hold_all, result.partition));
  return result;
}

MeshData PartExtractor::copy_cells(const std::vector<Index>& cells) {
  MeshData mesh;
  std::vector<Index>& nodes = nodes_;
  nodes.clear();
  for (Index k = 0; k < std::ssize(cells); ++k) {
    const Index cell = cells[k];
    cell_numbers_[cell] = k;
    if (mesh_.kinds.size() > 1) mesh.kinds.push_back(mesh_.kinds[cell]);
    if (!mesh_.cell_tags.empty()) mesh.cell_tags.push_back(mesh_.cell_tags[cell]);
    if (!mesh_.cell_sections.empty()) mesh.cell_sections.push_back(mesh_.cell_sections[cell]);
    for (const Index node : table_[cell]) {
      mesh.cells.push_back(node);
      // 2 marks a node as listed, since find_cells has left marks of 0 and 1.
      if (std::exchange(node_numbers_[node], 2) != 2) nodes.push_back(node);
    }
  }
  if (mesh.kinds.empty()) mesh.kinds = {mesh_.kinds[0]};
  std::ranges::sort(nodes);
  const GlobalIndex dim = mesh_.dimension();
  for (Index k = 0; k < std::ssize(nodes); ++k) {
    node_numbers_[nodes[k]] = k;
    const auto x = mesh_.coordinates.begin() + nodes[k] * dim;
    mesh.coordinates.insert(mesh.coordinates.end(), x, x + dim);
  }
  for (Index& node : mesh.cells) node = node_numbers_[node];
  mesh.cell_sets = restricted(mesh_.cell_sets, cell_numbers_);
  mesh.facet_sets = restricted(mesh_.facet_sets, cell_numbers_);
  mesh.node_sets = restricted(mesh_.node_sets, node_numbers_);
  mesh.source = mesh_.source;
  mesh.model = mesh_.model;
  mesh.embedding_dimension = mesh_.embedding_dimension;
  for (const Index cell : cells) cell_numbers_[cell] = -1;
  for (const Index node : nodes) node_numbers_[node] = -1;
  return mesh;
}

MeshPart distribute_mesh(const Communicator& ranks, MeshData mesh,
                         const PartitionOptions& options) {
  if (ranks.size() == 1) return {std::move(mesh)};
  std::vector<int> owners;
  std::optional<PartExtractor> extractor;
  agree_on_errors(ranks, [&] {
    if (ranks.rank() > 0) return;
    owners = partition_cells(mesh, ranks.size(), options);
    check_sets(mesh);
    extractor.emplace(mesh, owners, ranks.size());
  });
  if (ranks.rank() > 0) {
    Packet packet = receive_packet(ranks, 0);
    return take_part(packet);
  }
  for (int part = 1; part < ranks.size(); ++part) {
    Packet packet;
    put_part(packet, extractor->extract(part));
    send_packet(ranks, part, packet);
  }
  return extractor->extract(0);
}

std::vector<GlobalIndex> find_ghost_cells(const Communicator& ranks,
                                          const LocalPartition& partition) {
  std::vector<std::vector<GlobalIndex>> lists(ranks.size());
  for (std::size_t k = 0; k < partition.owners.size(); ++k) {
    lists[partition.owners[k]].push_back(partition.ids[partition.n_owned + k]);
  }
  lists = exchange_lists(ranks, std::move(lists));
  const GlobalIndex first = ranks.sum_below(partition.n_owned);
  const auto own = std::span(partition.ids).first(partition.n_owned);
  for (auto& list : lists) {
    for (GlobalIndex& id : list) id = first + (std::ranges::lower_bound(own, id) - own.begin());
  }
  return joined(exchange_lists(ranks, std::move(lists)));
}

// Each part is the directory for an equal range of the global numbers.
std::vector<GlobalIndex> sum_over_earlier_cells(const Communicator& ranks,
                                                const LocalPartition& partition,
                                                const std::vector<Index>& values) {
  const std::vector<GlobalIndex>& ids = partition.ids;
  const GlobalIndex range = ranks.sum(GlobalIndex{partition.n_owned}) / ranks.size() + 1;
  std::vector<std::vector<std::array<GlobalIndex, 2>>> entries(ranks.size());
  std::vector<std::vector<GlobalIndex>> queries(ranks.size());
  for (Index cell = 0; cell < std::ssize(ids); ++cell) {
    queries[ids[cell] / range].push_back(ids[cell] % range);
    if (cell < partition.n_owned && values[cell] != 0)
      entries[ids[cell] / range].push_back({ids[cell] % range, values[cell]});
  }
  std::vector<GlobalIndex> sums(range + 1);
  for (const auto& [place, value] : joined(exchange_lists(ranks, std::move(entries))))
    sums[place + 1] = value;
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  const GlobalIndex in_lower_ranges = ranks.sum_below(sums.back());
  queries = exchange_lists(ranks, std::move(queries));
  for (auto& list : queries) {
    for (GlobalIndex& entry : list) entry = in_lower_ranges + sums[entry];
  }
  const auto answers = exchange_lists(ranks, std::move(queries));
  std::vector<std::size_t> taken(ranks.size());
  std::vector<GlobalIndex> before(ids.size());
  for (std::size_t cell = 0; cell < ids.size(); ++cell) {
    const GlobalIndex directory = ids[cell] / range;
    before[cell] = answers[directory][taken[directory]++];
  }
  return before;
}

}  // namespace cementite::detail
