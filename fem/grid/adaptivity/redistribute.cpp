// The ghost layers of local_partition.hpp are found before any cell moves. A directory, spread over
// the parts by name, unites the parts of all cells around each vertex.

#include "cementite/fem/grid/adaptivity/redistribute.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "cementite/fem/grid/partition/rebalance.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

struct HashName {
  std::size_t operator()(const Name& name) const { return name.words[0]; }
};

/// Numbers names in the order in which they first occur.
class NameNumbers {
 public:
  Index operator()(const Name& name) {
    const auto [entry, added] = numbers_.try_emplace(name, static_cast<Index>(names.size()));
    if (added) names.push_back(name);
    return entry->second;
  }

  std::vector<Name> names;

 private:
  std::unordered_map<Name, Index, HashName> numbers_;
};

/// Sets of parts, of which few distinct ones occur. Set p, for each part p, holds only that part.
class PartSets {
 public:
  static constexpr int none = -1;

  explicit PartSets(int n_parts) {
    for (int part = 0; part < n_parts; ++part) number_of({part});
  }

  const std::vector<int>& operator[](int set) const { return sets_[set]; }

  int unite(int a, int b) {
    if (a == b || a == none || b == none) return std::max(a, b);
    const auto [entry, added] = unions_.try_emplace({a, b});
    if (added) {
      std::vector<int> parts;
      std::ranges::set_union(sets_[a], sets_[b], std::back_inserter(parts));
      entry->second = number_of(parts);
    }
    return entry->second;
  }

  /// The parts of a set up to `last`.
  int up_to(int set, int last) {
    const std::vector<int>& parts = sets_[set];
    if (parts.back() <= last) return set;
    return number_of({parts.begin(), std::ranges::upper_bound(parts, last)});
  }

 private:
  int number_of(const std::vector<int>& parts) {
    const auto [entry, added] = numbers_.try_emplace(parts, static_cast<int>(sets_.size()));
    if (added) sets_.push_back(parts);
    return entry->second;
  }

  std::vector<std::vector<int>> sets_;
  std::map<std::vector<int>, int> numbers_;
  std::map<std::pair<int, int>, int> unions_;
};

/// The points at which each cell can touch others, as CSR.
struct Contacts {
  std::vector<Name> names;
  std::vector<Index> offsets = {0}, points = {};
};

Contacts contacts_of(const TravellingCells& cells, bool through_midpoints) {
  const MeshData& mesh = cells.part.mesh;
  const CellTable table = cell_table(mesh);
  Contacts contacts{cells.names};
  NameNumbers midpoints;
  CellKind kind = mesh.kinds[0];
  ReferenceShape shape = reference_shape(kind.shape);
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    if (mesh.kind(cell) != kind) shape = reference_shape((kind = mesh.kind(cell)).shape);
    const auto nodes = table[cell];
    contacts.points.insert(contacts.points.end(), nodes.begin(), nodes.begin() + shape.n_vertices);
    for (int e = 0; through_midpoints && e < shape.n_edges; ++e) {
      const int* ends = shape.edges[e].vertices;
      contacts.points.push_back(table.n_nodes + midpoints(midpoint(cells.names[nodes[ends[0]]],
                                                                   cells.names[nodes[ends[1]]])));
    }
    contacts.offsets.push_back(static_cast<Index>(contacts.points.size()));
  }
  contacts.names.insert(contacts.names.end(), midpoints.names.begin(), midpoints.names.end());
  return contacts;
}

/// Replaces each point's set by its union with those of all points of that name, on any part.
void unite_by_name(const Communicator& ranks, const std::vector<Name>& names, PartSets& sets,
                   std::vector<int>& at_points) {
  struct Entry {
    Name name;
    Index point;
    int part;
  };
  std::vector<std::vector<Entry>> entries(ranks.size());
  for (Index point = 0; point < std::ssize(names); ++point) {
    if (at_points[point] == PartSets::none) continue;
    for (const int part : sets[at_points[point]])
      entries[names[point].words[1] % entries.size()].push_back({names[point], point, part});
  }
  entries = exchange_lists(ranks, std::move(entries));
  std::unordered_map<Name, int, HashName> directory;
  for (const auto& list : entries) {
    for (const Entry& entry : list) {
      int& united = directory.try_emplace(entry.name, PartSets::none).first->second;
      united = sets.unite(united, entry.part);
    }
  }
  std::vector<std::vector<std::array<Index, 2>>> answers(ranks.size());
  for (int sender = 0; sender < ranks.size(); ++sender) {
    for (const Entry& entry : entries[sender]) {
      for (const int part : sets[directory.at(entry.name)]) {
        if (part != entry.part) answers[sender].push_back({entry.point, part});
      }
    }
  }
  for (const auto& [point, part] : joined(exchange_lists(ranks, std::move(answers))))
    at_points[point] = sets.unite(at_points[point], part);
}

/// Replaces each cell's set by the union of those of all cells that touch it.
void spread_to_neighbors(const Communicator& ranks, const Contacts& contacts, PartSets& sets,
                         std::vector<int>& at_cells) {
  std::vector<int> at_points(contacts.names.size(), PartSets::none);
  const auto for_each_contact = [&](const auto& visit) {
    for (std::size_t cell = 0; cell < at_cells.size(); ++cell) {
      for (Index k = contacts.offsets[cell]; k < contacts.offsets[cell + 1]; ++k)
        visit(at_cells[cell], at_points[contacts.points[k]]);
    }
  };
  for_each_contact([&](int cell, int& point) { point = sets.unite(point, cell); });
  unite_by_name(ranks, contacts.names, sets, at_points);
  for_each_contact([&](int& cell, int point) { cell = sets.unite(cell, point); });
}

/// [part]: the cells that it is to hold.
std::vector<std::vector<Index>> cells_by_holder(const Communicator& ranks, const Contacts& contacts,
                                                const std::vector<int>& owners) {
  PartSets sets(ranks.size());
  std::vector<int> parts = owners;
  spread_to_neighbors(ranks, contacts, sets, parts);
  // A cell is computed by its owner and by the lower parts that touch it.
  for (std::size_t cell = 0; cell < parts.size(); ++cell)
    parts[cell] = sets.up_to(parts[cell], owners[cell]);
  spread_to_neighbors(ranks, contacts, sets, parts);
  std::vector<std::vector<Index>> held(ranks.size());
  for (Index cell = 0; cell < std::ssize(parts); ++cell) {
    for (const int part : sets[parts[cell]]) held[part].push_back(cell);
  }
  return held;
}

template <class T, class Number>
std::vector<T> picked(const std::vector<T>& values, const std::vector<Number>& numbers) {
  std::vector<T> result;
  result.reserve(numbers.size());
  for (const Number number : numbers) result.push_back(values[number]);
  return result;
}

void append_history(TravellingCells& to, const TravellingCells& from, GlobalIndex cell) {
  to.histories.push_back(from.histories[cell]);
  to.links.insert(to.links.end(), from.links.begin() + from.offsets[cell],
                  from.links.begin() + from.offsets[cell + 1]);
  to.offsets.push_back(static_cast<Index>(to.links.size()));
}

/// Returns what each part has sent. There, `owners` has an entry for every cell.
std::vector<TravellingCells> send_cells(const Communicator& ranks, const TravellingCells& made,
                                        const std::vector<int>& owners,
                                        const std::vector<std::vector<Index>>& held) {
  PartExtractor extractor(made.part.mesh, owners, ranks.size());
  std::vector<std::vector<char>> messages(ranks.size());
  for (int part = 0; part < ranks.size(); ++part) {
    if (held[part].empty() && part != ranks.rank()) continue;
    TravellingCells sent{{extractor.copy_cells(held[part])}};
    sent.part.partition.ids = picked(made.part.partition.ids, held[part]);
    sent.part.partition.owners = picked(owners, held[part]);
    for (const Index cell : held[part]) append_history(sent, made, cell);
    Packet packet;
    put_part(packet, std::move(sent.part));
    packet.put(picked(made.names, extractor.copied_nodes()));
    packet.put(sent.histories);
    packet.put(sent.offsets);
    packet.put(sent.links);
    messages[part] = std::move(packet.bytes);
  }
  std::vector<TravellingCells> received;
  for (std::vector<char>& bytes : exchange_lists(ranks, std::move(messages))) {
    if (bytes.empty()) continue;
    Packet packet;
    packet.bytes = std::move(bytes);
    TravellingCells& cells = received.emplace_back(TravellingCells{take_part(packet)});
    packet.take(cells.names);
    packet.take(cells.histories);
    packet.take(cells.offsets);
    packet.take(cells.links);
  }
  return received;
}

/// Adds the sets of a piece, given the new numbers of its cells and its nodes.
void add_sets(MeshData& mesh, const MeshData& piece, const std::vector<Index>& cells,
              const std::vector<Index>& nodes) {
  for (const auto& [name, set] : piece.cell_sets)
    std::ranges::copy(picked(cells, set), std::back_inserter(mesh.cell_sets[name]));
  for (const auto& [name, set] : piece.node_sets)
    std::ranges::copy(picked(nodes, set), std::back_inserter(mesh.node_sets[name]));
  for (const auto& [name, set] : piece.facet_sets) {
    std::vector<FacetIndex>& facets = mesh.facet_sets[name];
    for (const auto [cell, facet] : set) facets.push_back({cells[cell], facet});
  }
}

/// One mesh from all pieces, with its cells in the order of their global numbers.
TravellingCells join_pieces(const std::vector<TravellingCells>& pieces) {
  struct Place {
    GlobalIndex id;
    int piece;
    Index cell;
  };
  std::vector<Place> places;
  std::vector<CellTable> tables;
  std::vector<std::vector<Index>> cell_numbers, node_numbers;
  for (int piece = 0; piece < std::ssize(pieces); ++piece) {
    const std::vector<GlobalIndex>& ids = pieces[piece].part.partition.ids;
    for (Index cell = 0; cell < std::ssize(ids); ++cell) places.push_back({ids[cell], piece, cell});
    std::ranges::inplace_merge(places, places.end() - std::ssize(ids), {}, &Place::id);
    tables.push_back(cell_table(pieces[piece].part.mesh));
    cell_numbers.emplace_back(ids.size());
    node_numbers.emplace_back(pieces[piece].names.size(), -1);
  }
  const MeshData& any = pieces[0].part.mesh;
  TravellingCells all{
      {{.source = any.source, .embedding_dimension = any.embedding_dimension, .model = any.model}}};
  auto& [mesh, partition] = all.part;
  NameNumbers numbers;
  const GlobalIndex dim = any.dimension();
  for (const auto& [id, piece, cell] : places) {
    const MeshData& from = pieces[piece].part.mesh;
    cell_numbers[piece][cell] = static_cast<Index>(mesh.kinds.size());
    mesh.kinds.push_back(from.kind(cell));
    if (!from.cell_tags.empty()) mesh.cell_tags.push_back(from.cell_tags[cell]);
    if (!from.cell_sections.empty()) mesh.cell_sections.push_back(from.cell_sections[cell]);
    for (const Index node : tables[piece][cell]) {
      Index& number = node_numbers[piece][node];
      if (number < 0) number = numbers(pieces[piece].names[node]);
      mesh.cells.push_back(number);
      const auto x = from.coordinates.begin() + node * dim;
      if (number * dim == std::ssize(mesh.coordinates))
        mesh.coordinates.insert(mesh.coordinates.end(), x, x + dim);
    }
    partition.ids.push_back(id);
    partition.owners.push_back(pieces[piece].part.partition.owners[cell]);
    append_history(all, pieces[piece], cell);
  }
  if (mesh.kinds.empty()) mesh.kinds = any.kinds;
  for (std::size_t piece = 0; piece < pieces.size(); ++piece)
    add_sets(mesh, pieces[piece].part.mesh, cell_numbers[piece], node_numbers[piece]);
  all.names = std::move(numbers.names);
  return all;
}

}  // namespace

TravellingCells redistribute(const Communicator& ranks, TravellingCells made,
                             bool through_midpoints) {
  const std::vector<int> owners = rebalance(ranks, made.part.mesh);
  const auto held = cells_by_holder(ranks, contacts_of(made, through_midpoints), owners);
  made = join_pieces(send_cells(ranks, made, owners, held));
  PartExtractor extractor(made.part.mesh, made.part.partition.owners, ranks.size());
  TravellingCells own{extractor.extract(ranks.rank(), true)};
  own.names = picked(made.names, extractor.copied_nodes());
  std::vector<GlobalIndex>& ids = own.part.partition.ids;
  for (const GlobalIndex cell : ids) append_history(own, made, cell);
  ids = picked(made.part.partition.ids, ids);
  return own;
}

}  // namespace cementite::detail
