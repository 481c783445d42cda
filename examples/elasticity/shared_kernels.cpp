#include "kernels.hpp"

namespace elasticity {

using namespace cementite;

template <int Dim, class T>
void assemble(const Problem<Dim>& problem, CsrMatrix<T>& K, Vector<T>& f) {
  bool done = false;
  if constexpr (Dim == 3 && std::is_same_v<T, double>) done = try_own_kernels(problem, K, f);
  if (!done) {
    const Stiffness<Dim> routine{problem.materials.view(), problem.body_force};
    Assembler(problem.dofs, problem.strategy).assemble(routine, K, f);
  }
  for (const auto& [set, traction] : problem.tractions) {
    FacetAssembler(problem.dofs, set, problem.strategy).add(traction, f);
  }
}

template <int Dim>
void add_stresses(const Problem<Dim>& problem, const Vector<double>& u, VtuFile& file) {
  (void)problem, (void)u, (void)file;
}

template void assemble(const Problem<2>&, CsrMatrix<float>&, Vector<float>&);
template void assemble(const Problem<2>&, CsrMatrix<double>&, Vector<double>&);
template void assemble(const Problem<3>&, CsrMatrix<float>&, Vector<float>&);
template void assemble(const Problem<3>&, CsrMatrix<double>&, Vector<double>&);
template void add_stresses(const Problem<2>&, const Vector<double>&, VtuFile&);
template void add_stresses(const Problem<3>&, const Vector<double>&, VtuFile&);

}  // namespace elasticity
