#include "assembly/compiled_rig.hpp"
#include "cementite/fem/grid/generate.hpp"

namespace cementite::test {

std::vector<Case> patch_cases() {
  const Lagrange<1> linear;
  return {
      make_case<General, Hexahedron>("Hex1", {13, 11, 9}, linear),
      make_case<Symmetric, Tetrahedron>("Tet1", {11, 9, 7}, linear),
      make_case<General, Quadrilateral>("Quad1Vector", {33, 26}, Lagrange<1, 2>{}),
      make_case<Form<float, true>, Triangle>("Tri1Float", {37, 29}, linear),
      make_case<TwoArguments<true>, Tetrahedron, Output::matrix>("Tet1Matrix", {7, 6, 5}, linear),
      make_case<TwoArguments<false>, Tetrahedron, Output::vector>("Tet1Load", {7, 6, 5}, linear),
      make_case<General, Tetrahedron, Output::both, true>("Tet1Facets", {7, 6, 5}, linear),
  };
}

MeshData box(Shape shape, const std::vector<Index>& counts) {
  return generate_grid(context(), shape, counts).to_host();
}

bool on_host() { return !on_gpu; }

std::optional<Batches> host_batches(detail::AssemblyPlan& plan, int batch_size) {
  using detail::Schedule;
  const int n_components = plan.dofs().fields()[0].n_components;
  const Schedule* schedule = plan.schedule({batch_size, 2, sizeof(double), n_components});
  if (schedule == nullptr) return std::nullopt;
  const auto offsets = detail::to_host(plan.space(), schedule->batch_offsets);
  const auto nodes = detail::to_host(plan.space(), schedule->items.nodes);
  const std::ptrdiff_t n = schedule->items.nodes_per_item;
  Batches result{schedule->nodes_per_patch, {}};
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
    if (k % Schedule::max_batches == 0) result.nodes.emplace_back();
    auto& batch = result.nodes.back().emplace_back();
    for (Index item = offsets[k]; item < offsets[k + 1]; ++item) {
      batch.emplace_back(nodes.begin() + item * n, nodes.begin() + (item + 1) * n);
    }
  }
  return result;
}

}  // namespace cementite::test
