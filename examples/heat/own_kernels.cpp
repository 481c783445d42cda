#include "command/dispatch.hpp"
#include "kernels.hpp"
#include "weak_form.hpp"

namespace heat {

using namespace cementite;
using command::try_as;

template <class T>
bool try_own_kernels(const Problem& problem, CsrMatrix<T>& K, Vector<T>& f) {
  const Conduction routine{problem.conductivity.view(), problem.source.view()};
  const auto run = [&](const auto& typed) {
    Assembler(typed, problem.strategy).assemble(routine, K, f);
  };
  const DofHandlerBase& dofs = problem.dofs;
  bool done = try_as<Triangle, 1>(dofs, run) || try_as<Quadrilateral, 1>(dofs, run) ||
              try_as<Tetrahedron, 1>(dofs, run) || try_as<Hexahedron, 1>(dofs, run);
  if constexpr (std::is_same_v<T, double>) {
    done = done || try_as<Triangle, 2>(dofs, run) || try_as<Quadrilateral, 2>(dofs, run) ||
           try_as<Tetrahedron, 2>(dofs, run) || try_as<Hexahedron, 2>(dofs, run) ||
           try_as<Tetrahedron, 3>(dofs, run) || try_as<Hexahedron, 3>(dofs, run);
  }
  return done;
}

template bool try_own_kernels(const Problem&, CsrMatrix<float>&, Vector<float>&);
template bool try_own_kernels(const Problem&, CsrMatrix<double>&, Vector<double>&);

}  // namespace heat
