#include "kernels.hpp"

namespace elasticity {

using namespace cementite;

namespace {

/// Node by node, since a projection of its own could turn negative. `scalar` has the stress's
/// nodes.
Projected<double> von_mises_of(const Projected<SymmetricTensor<3>>& stress,
                               const DofHandlerBase& scalar) {
  constexpr int width = SymmetricTensor<3>::size;
  const std::vector<double> components = stress.values.to_host();
  const std::vector<Index> from = stress.dofs.cell_dofs();
  const std::vector<Index> to = scalar.cell_dofs();
  std::vector<double> values(components.size() / width);
  for (std::size_t k = 0; k < to.size(); ++k) {
    if (to[k] < 0 || to[k] >= std::ssize(values)) continue;  // none, or another part's
    SymmetricTensor<3> at_node{};
    for (int c = 0; c < width; ++c) at_node.components[c] = components[from[k * width + c]];
    values[to[k]] = von_mises(at_node);
  }
  return {scalar, Vector<double>(scalar.map(), values)};
}

}  // namespace

template <int Dim, class T>
void assemble(const Problem<Dim>& problem, CsrMatrix<T>& K, Vector<T>& f) {
  bool done = false;
  if constexpr (Dim == 3 && std::is_same_v<T, double>) done = try_own_kernels(problem, K, f);
  if (!done) Assembler(problem.dofs, problem.strategy).assemble(problem.stiffness(), K, f);
  for (const FacetLoad<Dim>& load : problem.facet_loads) {
    const FacetAssembler facets(problem.dofs, load.set, problem.strategy);
    std::visit([&](const auto& routine) { facets.add(routine, f); }, load.routine);
  }
}

template <int Dim>
void add_stresses(const Problem<Dim>& problem, const CellData<Index>& regions,
                  const Vector<double>& u, VtuFile& file) {
  const FieldInfo& field = problem.dofs.fields()[0];
  const AnyInterpolation<1> at_nodes{field.family, field.order};
  const AnyInterpolation<1> by_cell{Family::discontinuous_lagrange, 0};
  for (const AnyInterpolation<1> target : {at_nodes, by_cell}) {
    const L2Projector projector =
        target.order > 0 ? L2Projector(regions, target) : L2Projector(problem.dofs.grid(), target);
    const auto stress = projector.project(
        problem.dofs, integrand_of(physics::Stress{problem.materials, problem.depths}, u));
    const Grid<AnyCell<Dim>> grid(stress.dofs.grid());
    file.add_projection("stress", stress);
    file.add_projection("von_mises",
                        von_mises_of(stress, command::AnyDofs<Dim>(grid, {"von_mises", target})));
  }
}

template void assemble(const Problem<2>&, CsrMatrix<float>&, Vector<float>&);
template void assemble(const Problem<2>&, CsrMatrix<double>&, Vector<double>&);
template void assemble(const Problem<3>&, CsrMatrix<float>&, Vector<float>&);
template void assemble(const Problem<3>&, CsrMatrix<double>&, Vector<double>&);
template void add_stresses(const Problem<2>&, const CellData<Index>&, const Vector<double>&,
                           VtuFile&);
template void add_stresses(const Problem<3>&, const CellData<Index>&, const Vector<double>&,
                           VtuFile&);

}  // namespace elasticity
