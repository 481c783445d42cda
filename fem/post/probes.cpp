// Assigns each probe to one part, and interpolates fields at the probes' reference coordinates.

#include "cementite/fem/post/probes.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/device_basis.hpp"
#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/post/detail/locate.hpp"
#include "cementite/fem/post/detail/piola_field.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::BasisView;
using detail::text;

const std::vector<Index>* cells_of(const GridBase& grid, const std::optional<std::string>& set) {
  return set ? &grid.cell_set(*set) : nullptr;
}

std::string describe_point(std::span<const double> coordinates, std::size_t point, int dim) {
  std::string result = text("probe ", point, " at (");
  for (int d = 0; d < dim; ++d) {
    result += text(std::setprecision(12), coordinates[point * dim + d], d + 1 < dim ? ", " : ")");
  }
  return result;
}

const FieldInfo& choose_field(const DofHandlerBase& dofs, const std::string& name) {
  return name.empty() && dofs.fields().size() == 1 ? dofs.fields()[0] : dofs.field(name);
}

// Evaluates one component of a field, or its gradient, at one point.
template <class T>
struct Evaluate {
  GridView grid;
  detail::Locations locations;
  const BasisView* geometries;
  const BasisView* bases;
  const Index* cell_positions;
  const Index* field_nodes;  // the table of cell nodes, offset to the field's first column
  int nodes_per_cell;
  const Index* first_dofs;
  const T* u;
  int n_components;
  bool gradient;
  double* results;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const Index cell = locations.cells(k / n_components);
    if (cell < 0) return;
    const Vec<3> reference = locations.reference(k / n_components);
    const BasisView& basis = bases[grid.kind_number(cell)];
    const Index* nodes = field_nodes + GlobalIndex{cell_positions[cell]} * nodes_per_cell;
    double nodal[BasisView::max_size];
    for (int n = 0; n < basis.size; ++n) nodal[n] = u[first_dofs[nodes[n]] + k % n_components];

    detail::Jet sum;
    for (int m = 0; m < basis.n_monomials; ++m) {
      const double factor = basis.coefficient(m, nodal);
      const detail::Jet term = detail::evaluate(basis.monomials[m], reference);
      sum.value += factor * term.value;
      sum.gradient += factor * term.gradient;
    }
    if (!gradient) {
      results[k] = sum.value;
      return;
    }
    const BasisView& geometry = geometries[grid.kind_number(cell)];
    const auto point =
        detail::CellMap(geometry, detail::CellNodes(grid, cell, geometry.size)).at(reference);
    Vec<3> physical_gradient{};
    for (int d = 0; d < 3; ++d) physical_gradient += sum.gradient[d] * point.to_reference[d];
    for (int d = 0; d < grid.dimension; ++d) results[k * grid.dimension + d] = physical_gradient[d];
  }
};

// Evaluates an edge or a face field, or its derivative, at one point.
template <class T>
struct EvaluateVector {
  detail::PiolaFieldView field;
  detail::Locations locations;
  const T* u;
  bool derivative;
  int width;
  double* results;

  KOKKOS_FUNCTION void operator()(GlobalIndex point) const {
    const Index cell = locations.cells(point);
    if (cell < 0) return;
    const auto jet = field.at(cell, locations.reference(point), u);
    for (int d = 0; d < width; ++d) {
      results[point * width + d] = derivative ? jet.derivative[d] : jet.value[d];
    }
  }
};

// The value of a node's shape function. That of a scalar function stands in the first component.
struct NodeShare {
  Index first_dof;
  Vec<3> weight;
};

// The dofs of a single shape function.
struct UnitDofs {
  Index dof;

  KOKKOS_FUNCTION double operator[](Index other) const { return other == dof ? 1 : 0; }
};

// Evaluates one shape function of an edge or a face field at one point.
struct FindVectorShares {
  detail::PiolaFieldView field;
  detail::Locations locations;
  int n_nodes;
  NodeShare* shares;  // [point][node]

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const Index cell = locations.cells(k / n_nodes);
    if (cell < 0 || field.nodes(cell)[k % n_nodes] == no_node) return;
    const Index dof = field.first_dofs[field.nodes(cell)[k % n_nodes]];
    shares[k] = {dof, field.at(cell, locations.reference(k / n_nodes), UnitDofs{dof}).value};
  }
};

// Evaluates one shape function at one point.
struct FindShares {
  GridView grid;
  detail::Locations locations;
  const BasisView* bases;
  const Index* cell_positions;
  const Index* field_nodes;
  int nodes_per_cell;
  const Index* first_dofs;
  int n_nodes;
  NodeShare* shares;  // [point][node]

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const Index cell = locations.cells(k / n_nodes);
    const auto n = static_cast<int>(k % n_nodes);
    if (cell < 0 || n >= bases[grid.kind_number(cell)].size) return;
    const BasisView& basis = bases[grid.kind_number(cell)];
    shares[k].first_dof =
        first_dofs[field_nodes[GlobalIndex{cell_positions[cell]} * nodes_per_cell + n]];
    for (int m = 0; m < basis.n_monomials; ++m) {
      shares[k].weight[0] +=
          basis.coefficients[n * basis.n_monomials + m] *
          detail::evaluate(basis.monomials[m], locations.reference(k / n_nodes)).value;
    }
  }
};

}  // namespace

struct Probes::State {
  State(const GridBase& whole, detail::Locations found, bool for_all)
      : grid(whole),
        locations(std::move(found)),
        geometries(whole),
        local_cells(detail::to_host(whole.context().space(), locations.cells)),
        shared(for_all && whole.local_partition() != nullptr) {
    for (const Index cell : local_cells) cells.push_back(cell < 0 ? -1 : grid.global_cell(cell));
    if (shared) choose_parts();
    for (Index point = 0; point < std::ssize(cells); ++point) {
      if (cells[point] < 0) outside.push_back(point);
    }
  }

  // Assigns each point to the single part that owns the cell in which the point would be found on
  // an unpartitioned grid: the nearest cell, and among those the lowest-numbered.
  void choose_parts() {
    struct Claim {
      Index point, distance_key;
      GlobalIndex cell;
    };
    std::vector<Index> distance_keys =
        detail::to_host(grid.context().space(), locations.distance_keys);
    std::vector<Claim> claims;
    for (Index point = 0; point < std::ssize(cells); ++point) {
      if (cells[point] >= 0) claims.push_back({point, distance_keys[point], cells[point]});
    }
    for (const auto& [point, distance_key, cell] :
         detail::gather_to_all(grid.context().communicator(), claims)) {
      if (cells[point] >= 0 &&
          std::pair(distance_key, cell) >= std::pair(distance_keys[point], cells[point]))
        continue;
      distance_keys[point] = distance_key;
      cells[point] = cell;
      local_cells[point] = -1;
    }
    locations.cells =
        detail::to_device(grid.context().space(), locations.cells.label(), local_cells);
  }

  // Returns the field of that name, if all points can be evaluated in it.
  [[nodiscard]] const FieldInfo& checked_field(const DofHandlerBase& dofs,
                                               const std::shared_ptr<const IndexMap>& map,
                                               const std::string& name) const {
    if (!(dofs.grid().unsplit() == grid.unsplit())) {
      throw InputError("the solution is on another grid than the probes; locate them in its grid");
    }
    detail::require_same_map(dofs.map(), map, "the probed dof handler and the solution");
    const FieldInfo& field = choose_field(dofs, name);
    agree_on_errors(grid.context().communicator(), [&] {
      for (Index point = 0; field.cell_set && point < std::ssize(cells); ++point) {
        const Index cell = local_cells[point];
        const std::vector<Index>& set = grid.cell_set(*field.cell_set);
        if (cell < 0 || std::binary_search(set.begin(), set.end(), cell)) continue;
        throw InputError(text("probe ", point, " lies in ", grid.describe_cell(cell),
                              ", which lacks the field '", field.name,
                              "'; locate the probes in the cell set '", *field.cell_set, "'"));
      }
    });
    return field;
  }

  GridBase grid;  // declared first, to keep Kokkos alive for the other members
  detail::Locations locations;
  detail::DeviceBases geometries;
  std::vector<Index> local_cells;  // [point]: -1 if outside, or evaluated by another part
  bool shared;                     // whether the parts hold the same points, and sum their results
  std::vector<GlobalIndex> cells;
  std::vector<Index> outside;
};

Probes::Probes(const GridBase& grid, std::span<const double> coordinates,
               const ProbeOptions& options) {
  const int dim = grid.dimension();
  if (coordinates.size() % dim != 0) {
    throw InputError(text("the probes have ", coordinates.size(), " coordinates; give ", dim,
                          " for each point"));
  }
  if (!(options.tolerance >= 0 && options.tolerance <= 1)) {
    throw InputError(text("the probes' tolerance is ", options.tolerance,
                          ", but is a fraction of a cell's size, from 0 to 1"));
  }
  for (std::size_t k = 0; k < coordinates.size(); ++k) {
    if (std::isfinite(coordinates[k])) continue;
    throw InputError(text(describe_point(coordinates, k / dim, dim), " needs finite coordinates"));
  }
  const std::vector<Index>* cells = cells_of(grid, options.cell_set);
  std::vector<Index> own;
  if (grid.local_partition() != nullptr) {
    for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) {
      if (cells == nullptr || std::binary_search(cells->begin(), cells->end(), cell))
        own.push_back(cell);
    }
    cells = &own;
  }
  state_ = std::make_shared<State>(
      grid, detail::locate_points(grid, cells, coordinates, options.tolerance), true);
  if (options.allow_outside || outside().empty()) return;
  throw InputError(text(describe_point(coordinates, outside()[0], dim), " lies outside the ",
                        options.cell_set ? "cell set '" + *options.cell_set + "'" : "mesh",
                        outside().size() > 1 ? text(", as do ", outside().size() - 1, " more") : "",
                        "; move it, raise ProbeOptions::tolerance, or set allow_outside"));
}

Probes Probes::at_nodes(const GridBase& grid, const std::optional<std::string>& cell_set) {
  return Probes(
      std::make_shared<State>(grid, detail::locate_nodes(grid, cells_of(grid, cell_set)), false));
}

const GridBase& Probes::with_dimension(const GridBase& grid, int dim) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): for a constructor's initializer
  if (dim == grid.dimension()) return grid;
  throw InputError(text("the probes have ", dim, " coordinates each, but the grid has ",
                        grid.dimension(), " dimensions"));
}

const std::vector<GlobalIndex>& Probes::cells() const { return state_->cells; }

const std::vector<Index>& Probes::outside() const { return state_->outside; }

template <class T>
std::vector<double> Probes::evaluate(const DofHandlerBase& dofs, const Vector<T>& u,
                                     const std::string& name, Quantity quantity,
                                     int expected_width) const {
  const GridBase& grid = state_->grid;
  const FieldInfo& field = state_->checked_field(dofs, u.map(), name);
  constexpr const char* quantities[] = {"value", "gradient", "curl", "divergence"};
  const char* asked = quantities[static_cast<int>(quantity)];
  const char* own = quantities[1 + static_cast<int>(detail::piola_of(field.family))];
  const bool derivative = quantity != Quantity::value;
  if (derivative && asked != own) {
    throw InputError(text("probes give the value and the ", own, " of the field '", field.name,
                          "', which is ", cementite::name(field.family), ", but not its ", asked));
  }
  const int dim = grid.dimension();
  const int n_numbers = !detail::is_piola(field) ? field.n_components * (derivative ? dim : 1)
                        : !derivative || (quantity == Quantity::curl && dim == 3) ? dim
                                                                                  : 1;
  if (expected_width != 0 && expected_width != n_numbers) {
    throw InputError(text(derivative ? text("the ", asked, " of ") : "", "the field '", field.name,
                          "' has ", n_numbers, " components, but the type asked for has ",
                          expected_width));
  }
  const detail::Numbering& numbering = detail::numbering(dofs);

  u.update_ghosts();
  const auto& space = grid.context().space();
  const auto results =
      detail::allocate_filled(space, "Cementite::Probes::results", GlobalIndex{size()} * n_numbers,
                              std::numeric_limits<double>::quiet_NaN());
  std::optional<detail::PiolaField> vectors;
  std::optional<detail::DeviceBases> bases;
  if (detail::is_piola(field)) {
    detail::for_each(space, "Cementite::Probes::evaluate", size(),
                     EvaluateVector<T>{vectors.emplace(dofs, field).view(), state_->locations,
                                       u.view().data, derivative, n_numbers, results.data()});
  } else {
    detail::for_each(
        space, "Cementite::Probes::evaluate", GlobalIndex{size()} * field.n_components,
        Evaluate<T>{grid.view(), state_->locations, state_->geometries.views(),
                    bases.emplace(grid, field.family, field.order).views(),
                    numbering.cell_positions.data(), numbering.cell_nodes.data() + field.first_node,
                    numbering.nodes_per_cell, numbering.first_dofs.data(), u.view().data,
                    field.n_components, derivative, results.data()});
  }
  std::vector<double> values = detail::to_host(space, results);
  if (!state_->shared) return values;
  for (Index point = 0; point < size(); ++point) {
    if (cells()[point] < 0 || state_->local_cells[point] >= 0) continue;
    std::fill_n(values.begin() + GlobalIndex{point} * n_numbers, n_numbers, 0);
  }
  grid.context().communicator().sum(values);
  return values;
}

// The host adds the loads in the order of the points, so the sums are repeatable.
template <class T>
void Probes::spread(const DofHandlerBase& dofs, const std::vector<double>& loads, Vector<T>& f,
                    const std::string& name) const {
  const GridBase& grid = state_->grid;
  const FieldInfo& field = state_->checked_field(dofs, f.map(), name);
  const int c = detail::is_piola(field) ? grid.dimension() : field.n_components;
  if (grid.local_partition() != nullptr && !state_->shared) {
    throw InputError("probes at the nodes differ between parts; give the loads' coordinates");
  }
  if (std::ssize(loads) != GlobalIndex{size()} * c) {
    throw InputError(text("the point loads have ", loads.size(), " numbers, but the field '",
                          field.name, "' needs ", c, " for each of the ", size(), " points"));
  }
  if (!std::ranges::all_of(loads, [](double load) { return std::isfinite(load); })) {
    throw InputError("a point load is not finite");
  }
  if (!outside().empty()) {
    throw InputError(text("probe ", outside()[0], " lies in no cell, so its load would be lost"));
  }
  const auto& space = grid.context().space();
  const detail::Numbering& numbering = detail::numbering(dofs);
  const GlobalIndex n_shares = GlobalIndex{size()} * field.n_nodes;
  const auto shares =
      detail::allocate_filled(space, "Cementite::Probes::shares", n_shares, NodeShare{-1, {}});
  std::optional<detail::PiolaField> vectors;
  std::optional<detail::DeviceBases> bases;
  if (detail::is_piola(field)) {
    detail::for_each(space, "Cementite::Probes::shares", n_shares,
                     FindVectorShares{vectors.emplace(dofs, field).view(), state_->locations,
                                      field.n_nodes, shares.data()});
  } else {
    detail::for_each(
        space, "Cementite::Probes::shares", n_shares,
        FindShares{
            grid.view(), state_->locations, bases.emplace(grid, field.family, field.order).views(),
            numbering.cell_positions.data(), numbering.cell_nodes.data() + field.first_node,
            numbering.nodes_per_cell, numbering.first_dofs.data(), field.n_nodes, shares.data()});
  }
  std::vector<Index> numbers;
  std::vector<T> terms;
  std::size_t k = 0;
  for (const NodeShare& share : detail::to_host(space, shares)) {
    for (int a = 0; a < c && share.first_dof >= 0; ++a) {
      // All components of a vector function's load go to its one dof.
      const Index dof = share.first_dof + (vectors ? 0 : a);
      numbers.push_back(detail::checked_index(dofs.map()->global(dof), "dofs"));
      terms.push_back(
          static_cast<T>(share.weight[vectors ? a : 0] * loads[k / field.n_nodes * c + a]));
    }
    ++k;
  }
  const Communicator& ranks = grid.context().communicator();
  numbers = ranks.concatenate(numbers);
  f.add(numbers, ranks.concatenate(terms));
}

template void Probes::spread(const DofHandlerBase&, const std::vector<double>&, Vector<float>&,
                             const std::string&) const;
template void Probes::spread(const DofHandlerBase&, const std::vector<double>&, Vector<double>&,
                             const std::string&) const;
template std::vector<double> Probes::evaluate(const DofHandlerBase&, const Vector<float>&,
                                              const std::string&, Quantity, int) const;
template std::vector<double> Probes::evaluate(const DofHandlerBase&, const Vector<double>&,
                                              const std::string&, Quantity, int) const;

}  // namespace cementite
