#include "command/dispatch.hpp"
#include "kernels.hpp"
#include "weak_form.hpp"

namespace heat {

using namespace cementite;
using command::try_own_kernel;

template <class T>
bool try_own_kernels(const Problem& problem, CsrMatrix<T>& K, Vector<T>& f) {
  const Conduction routine{problem.conductivity.view(), problem.source.view()};
  const DofHandlerBase& dofs = problem.dofs;
  const Strategy strategy = problem.strategy;
  bool done = try_own_kernel<Hexahedron, 1>(dofs, routine, strategy, K, f) ||
              try_own_kernel<Tetrahedron, 1>(dofs, routine, strategy, K, f);
  if constexpr (std::is_same_v<T, double>) {
    done = done || try_own_kernel<Triangle, 1>(dofs, routine, strategy, K, f) ||
           try_own_kernel<Quadrilateral, 1>(dofs, routine, strategy, K, f) ||
           try_own_kernel<Tetrahedron, 2>(dofs, routine, strategy, K, f) ||
           try_own_kernel<Hexahedron, 2>(dofs, routine, strategy, K, f) ||
           try_own_kernel<Hexahedron, 3>(dofs, routine, strategy, K, f);
  }
  return done;
}

template bool try_own_kernels(const Problem&, CsrMatrix<float>&, Vector<float>&);
template bool try_own_kernels(const Problem&, CsrMatrix<double>&, Vector<double>&);

}  // namespace heat
