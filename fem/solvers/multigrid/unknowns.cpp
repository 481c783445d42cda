// Chooses the nodes and the near null space of a subsystem.

#include "cementite/fem/solvers/multigrid/unknowns.hpp"

#include "cementite/fem/dofs/rigid_body_modes.hpp"

namespace cementite::detail {

template <class T>
Unknowns plain_unknowns(const Subsystem& subsystem, const std::vector<Vector<T>>& modes) {
  const int count = modes.empty() ? subsystem.width : static_cast<int>(modes.size());
  // If each node is a single unknown, a constant mode may vanish on some nodes, so all the modes
  // take part in measuring the strength of connection.
  return {subsystem,
          {interleave_vectors(subsystem, modes), count,
           subsystem.width == 1 ? count : min(count, subsystem.width)}};
}

template <class T>
Unknowns field_unknowns(const DofHandlerBase& dofs, const FieldInfo& field,
                        const std::vector<Vector<T>>& modes) {
  const int n = field.n_components;
  const int width = n > max_block ? 1 : n;
  const Subsystem subsystem =
      dofs.fields().size() == 1 ? select_all(*dofs.map(), width) : select_field(dofs, field, width);
  Unknowns unknowns = modes.empty() && n > 1 && n == dofs.grid().dimension()
                          ? plain_unknowns(subsystem, rigid_body_modes<double>(dofs, field.name))
                          : plain_unknowns(subsystem, modes);
  if (width == n) {
    unknowns.dofs = dofs;
    unknowns.field = field;
  }
  return unknowns;
}

DeviceArray<double> node_coordinates(const Unknowns& unknowns) {
  const IndexMap& nodes = *unknowns.subsystem.nodes;
  const ExecutionSpace& space = nodes.context().space();
  const Numbering& numbers = numbering(unknowns.dofs.value());
  const GlobalIndex dim = unknowns.dofs.value().grid().dimension();
  auto points = allocate<double>(space, "Cementite::Amg::points", nodes.n_local() * dim);
  const double* all = numbers.coordinates.data();
  const Index* first_dofs = numbers.first_dofs.data();
  const Index* positions = unknowns.subsystem.positions.data();
  const int width = unknowns.subsystem.width;
  for_each(
      space, "Cementite::Amg::points", numbers.n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        const Index position = positions[first_dofs[node]];
        if (position < 0) return;
        for (int d = 0; d < dim; ++d) points(position / width * dim + d) = all[node * dim + d];
      });
  nodes.update_ghosts(points, static_cast<int>(dim));
  return points;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                     \
  template Unknowns plain_unknowns(const Subsystem&, const std::vector<Vector<T>>&); \
  template Unknowns field_unknowns(const DofHandlerBase&, const FieldInfo&,          \
                                   const std::vector<Vector<T>>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
