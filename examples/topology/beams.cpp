#include "beams.hpp"

namespace topology {

using namespace cementite;

namespace {

/// Adds the set of those nodes of a side that pass the test. Only that side visits the host.
void add_nodes_of_side(GridBase grid, const std::string& name, const std::string& side,
                       const std::function<bool(const double*)>& test) {
  const std::vector<Index> nodes = facet_nodes(grid, grid.facet_set(side));
  const std::vector<double> coordinates = grid.coordinates_of(nodes);
  std::vector<Index> chosen;
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    if (test(&coordinates[k * grid.dimension()])) chosen.push_back(nodes[k]);
  }
  grid.add_node_set(name, chosen);
}

}  // namespace

template <int Dim>
LoadCase load_beam(Beam beam, const DofHandlerBase& dofs, const std::vector<double>& upper) {
  constexpr int up = Dim - 1;
  const std::string& u = dofs.fields()[0].name;
  const GridBase& grid = dofs.grid();
  LoadCase result{ConstraintHandler(dofs), allocate_vector(dofs)};
  add_nodes_of_side(grid, "foot", "right", [](const double* x) { return x[up] < 0.5; });
  if (beam == Beam::cantilever) {
    result.supports.add(Dirichlet{u, "left", 0.0});
  } else {
    add_nodes_of_side(grid, "head", "left",
                      [&](const double* x) { return x[up] > upper[up] - 0.5; });
    result.supports.add(Dirichlet{u, "left", 0.0, {0}});
    result.supports.add(Dirichlet{u, "foot", 0.0, {up}});
    if (Dim == 3) {  // It bears no force, and only keeps the beam from sliding sideways.
      add_nodes_of_side(grid, "corner", "right",
                        [](const double* x) { return x[1] + x[up] < 0.5; });
      result.supports.add(Dirichlet{u, "corner", 0.0, {1}});
    }
  }

  // A condition writes the nodal forces without a host copy of the dofs. An edge's ends bear half.
  const double width = upper[1];
  const auto force = [width](const Vec<Dim>& x) {
    return Dim == 2 ? -1 : (x[1] < 0.5 || x[1] > width - 0.5 ? -0.5 : -1) / width;
  };
  ConstraintHandler loaded(dofs);
  loaded.add(Dirichlet{u, beam == Beam::mbb ? "head" : "foot", force, {up}});
  auto forces = allocate_vector(dofs);
  apply(loaded, forces);
  axpby(1, forces, 1, result.f);
  return result;
}

template LoadCase load_beam<2>(Beam, const DofHandlerBase&, const std::vector<double>&);
template LoadCase load_beam<3>(Beam, const DofHandlerBase&, const std::vector<double>&);

}  // namespace topology
