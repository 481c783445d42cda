#include "deck/part.hpp"

#include <numeric>

namespace deck {

Part::Part(const Context& context, const Model& whole)
    : model(whole),
      grid(context, context.communicator().rank() == 0 ? whole.mesh() : MeshData{}),
      local_cells(whole.n_cells(), -1),
      nodes(grid.n_nodes(), -1),
      cells_by_rule(whole.rules.size()),
      first_points{0} {
  std::vector<CellInfo> infos;
  for (Index local = 0; local < grid.n_cells(); ++local) {
    const auto cell = static_cast<Index>(grid.global_cell(local));
    cells.push_back(cell);
    local_cells[cell] = local;
    cells_by_rule[model.cell_rules[cell]].push_back(local);
    infos.push_back({model.cell_sections[cell], first_points.back()});
    first_points.push_back(first_points.back() + model.rule(cell).n_points);
  }
  if (context.communicator().size() == 1) {
    std::iota(nodes.begin(), nodes.end(), 0);
  } else {
    const MeshData own = grid.to_host();
    auto local = own.cells.begin();
    for (const Index cell : cells) {
      for (const Index node : model.nodes_of(cell)) nodes[*local++] = node;
    }
  }
  view = {to_device(context, infos), to_device(context, model.sections),
          to_device(context, model.numbers)};
  for (const Rule& rule : model.rules) {
    rules.push_back({rule.n_points, to_device(context, rule.smoothing),
                     to_device(context, rule.extrapolation)});
  }
}

std::vector<double> Part::gather_records(const DeviceArray<double>& records, int width) const {
  context().fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), records);
  std::vector<double> own(host.data(), host.data() + first_points[grid.n_owned_cells()] * width);
  const Communicator& ranks = context().communicator();
  if (ranks.size() == 1) return own;
  std::vector<GlobalIndex> starts{0};
  for (Index cell = 0; cell < model.n_cells(); ++cell) {
    starts.push_back(starts.back() + model.rule(cell).n_points * width);
  }
  const std::vector<double> by_part = ranks.concatenate(own);
  std::vector<double> all(by_part.size());
  auto from = by_part.begin();
  for (const Index cell :
       ranks.concatenate(std::vector(cells.begin(), cells.begin() + grid.n_owned_cells()))) {
    std::copy_n(from, starts[cell + 1] - starts[cell], all.begin() + starts[cell]);
    from += starts[cell + 1] - starts[cell];
  }
  return all;
}

NodeMap::NodeMap(const Part& part, const DofHandlerBase& dofs)
    : dofs_(dofs), n_(dofs.fields()[0].n_components), first_dofs_(part.model.n_nodes(), -1) {
  const std::vector<Index> own = node_dofs(dofs, "u");
  std::vector<std::array<Index, 2>> pairs;
  for (std::size_t node = 0; node < own.size(); ++node) {
    if (dofs.map()->owns(own[node])) pairs.push_back({part.nodes[node], own[node]});
  }
  for (const auto& [node, dof] : dofs.map()->communicator().concatenate(pairs))
    first_dofs_[node] = dof;
}

std::vector<double> NodeMap::gather(const Vector<double>& x) const {
  const Communicator& ranks = x.map()->communicator();
  const std::vector<double> all = ranks.size() == 1 ? x.to_host() : ranks.concatenate(x.to_host());
  std::vector<double> values(first_dofs_.size() * n_);
  for (std::size_t node = 0; node < first_dofs_.size(); ++node) {
    for (int d = 0; d < n_ && first_dofs_[node] >= 0; ++d)
      values[node * n_ + d] = all[first_dofs_[node] + d];
  }
  return values;
}

Vector<double> NodeMap::scatter(const std::vector<double>& values) const {
  const IndexMap& map = *dofs_.map();
  std::vector<double> own(map.n_owned());
  for (std::size_t node = 0; node < first_dofs_.size(); ++node) {
    if (!map.owns(first_dofs_[node])) continue;
    std::copy_n(&values[node * n_], n_, &own[first_dofs_[node] - map.first_owned()]);
  }
  return {dofs_.map(), own};
}

}  // namespace deck
