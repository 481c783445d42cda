#include "kernels.hpp"

namespace elasticity {

using namespace cementite;
using command::try_own_kernel;

bool try_own_kernels(const Problem<3>& problem, CsrMatrix<double>& K, Vector<double>& f) {
  const Stiffness<3> routine{problem.materials.view(), problem.body_force};
  return try_own_kernel<Hexahedron, 1, 3>(problem.dofs, routine, problem.strategy, K, f) ||
         try_own_kernel<Tetrahedron, 1, 3>(problem.dofs, routine, problem.strategy, K, f) ||
         try_own_kernel<Tetrahedron, 2, 3>(problem.dofs, routine, problem.strategy, K, f);
}

}  // namespace elasticity
