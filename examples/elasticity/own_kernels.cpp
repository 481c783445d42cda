#include "kernels.hpp"

namespace elasticity {

using namespace cementite;
using command::try_as;

bool try_own_kernels(const Problem<3>& problem, CsrMatrix<double>& K, Vector<double>& f) {
  const auto run = [&](const auto& typed) {
    Assembler(typed, problem.strategy).assemble(problem.stiffness(), K, f);
  };
  return try_as<AnyGrid<3>, 1, 3>(problem.dofs, run) ||
         try_as<Grid<Tetrahedron, AnyCell<3>>, 2, 3>(problem.dofs, run);
}

}  // namespace elasticity
