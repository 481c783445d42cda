#include "assembly/compiled_rig.hpp"

namespace cementite::test {

std::vector<Case> row_cases() {
  return {
      make_case<Symmetric, Hexahedron>("Hex1Elasticity", {8, 7, 6}, Lagrange<1, 3>{}),
      make_case<General, Tetrahedron>("Tet2", {6, 5, 4}, Lagrange<2>{}),
      make_case<General, Quadrilateral, Output::matrix>("Quad2Matrix", {13, 11}, Lagrange<2>{}),
      make_case<Form<float, false>, Triangle>("Tri2VectorFloat", {12, 9}, Lagrange<2, 2>{}),
  };
}

Steps host_steps(detail::AssemblyPlan& plan, Index nodes_per_patch) {
  const auto& space = plan.space();
  const int n = plan.table().nodes_per_item;
  const auto nodes = detail::to_host(space, plan.table().nodes);
  const auto offsets = detail::to_host(space, plan.incidence().offsets);
  const auto entries = detail::to_host(space, plan.incidence().entries);
  const auto turns = detail::to_host(
      space, detail::make_conflict_rounds(space, plan.table(), plan.incidence(), nodes_per_patch));
  Steps steps;
  for (Index first = 0; first < plan.table().n_nodes; first += nodes_per_patch) {
    const Index end = offsets[std::min(first + nodes_per_patch, plan.table().n_nodes)];
    for (Index k = offsets[first]; k < end; ++k) {
      if ((k - offsets[first]) % detail::warp_size == 0) steps.resize(steps.size() + n);
      for (int j = 0; j < n; ++j) {
        steps[steps.size() - n + j].push_back(
            {nodes[entries[k]], nodes[entries[k] / n * n + j], turns[k * n + j]});
      }
    }
  }
  return steps;
}

}  // namespace cementite::test
