#include "von_mises.hpp"

namespace elasticity {

using namespace cementite;

namespace {

constexpr int width = SymmetricTensor<3>::size;

/// `components` are those of one node.
KOKKOS_INLINE_FUNCTION double von_mises_at(const double* components) {
  SymmetricTensor<3> stress{};
  for (int c = 0; c < width; ++c) stress.components[c] = components[c];
  return von_mises(stress);
}

template <int Dim>
DofHandlerBase scalar_dofs(const DofHandlerBase& dofs) {
  const FieldInfo& field = dofs.fields()[0];
  return command::AnyDofs<Dim>(Grid<AnyCell<Dim>>(dofs.grid()),
                               {"von_mises", AnyInterpolation<1>{field.family, field.order}});
}

}  // namespace

void add_stresses(const StressField& stress, VtuFile& file) {
  const DofHandlerBase scalar = stress.dofs.grid().dimension() == 2 ? scalar_dofs<2>(stress.dofs)
                                                                    : scalar_dofs<3>(stress.dofs);
  const std::vector<double> components = stress.values.to_host();
  const std::vector<Index> from = stress.dofs.cell_dofs();
  const std::vector<Index> to = scalar.cell_dofs();
  std::vector<double> values(components.size() / width);
  for (std::size_t k = 0; k < to.size(); ++k) {
    if (to[k] < 0 || to[k] >= std::ssize(values)) continue;  // none, or another part's
    values[to[k]] = von_mises_at(&components[from[k * width]]);
  }
  file.add_projection("stress", stress);
  file.add_projection("von_mises", Projected<double>{scalar, Vector<double>(scalar.map(), values)});
}

command::Figure largest_von_mises(const StressField& stress) {
  const Context& context = stress.dofs.context();
  const double* components = stress.values.values().data();
  const Communicator& ranks = context.communicator();
  const Index n_nodes = stress.values.size() / width;
  const Kokkos::RangePolicy<ExecutionSpace> nodes(context.space(), 0, n_nodes);
  Vector<double> scalars(std::make_shared<const IndexMap>(context, n_nodes));
  double* values = scalars.view().data;
  Kokkos::parallel_for(
      "von_mises", nodes, KOKKOS_LAMBDA(Index node) {
        values[node] = von_mises_at(components + GlobalIndex{node} * width);
      });
  const double largest = maximum(scalars);

  // Among equal values it takes the first node, so that every run names the same place.
  Index peak = 0;
  Kokkos::parallel_reduce(
      "largest_von_mises", nodes,
      KOKKOS_LAMBDA(Index node, Index & first) {
        if (values[node] == largest && node < first) first = node;
      },
      Kokkos::Min<Index>(peak));
  const bool holds_it = peak < n_nodes;
  const int dim = stress.dofs.grid().dimension();
  std::vector<double> place(dim);
  if (ranks.sum_below(holds_it ? 1 : 0) == 0 && holds_it) {
    const std::vector<double> coordinates = stress.dofs.dof_coordinates();
    std::copy_n(&coordinates[GlobalIndex{peak} * width * dim], dim, place.begin());
  }
  ranks.sum(place);
  return {.key = "max_von_mises", .label = "max Mises", .value = largest, .place = place};
}

}  // namespace elasticity
