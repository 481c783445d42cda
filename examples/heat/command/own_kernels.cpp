#include "command/dispatch.hpp"
#include "kernels.hpp"

namespace heat {

using namespace cementite;
using command::try_as;

template <class T>
bool try_own_kernels(const Problem& problem, CsrMatrix<T>& K, Vector<T>& f) {
  const auto run = [&](const auto& typed) {
    Assembler(typed, problem.strategy).assemble(problem.conduction(), K, f);
  };
  const DofHandlerBase& dofs = problem.dofs;
  if (dofs.grid().cell_dimension() < dofs.grid().dimension()) return false;
  bool done = try_as<AnyGrid<2>, 1>(dofs, run) || try_as<AnyGrid<3>, 1>(dofs, run);
  if constexpr (std::is_same_v<T, double>) {
    done = done || try_as<AnyGrid<2>, 2>(dofs, run) || try_as<AnyGrid<3>, 2>(dofs, run) ||
           try_as<AnyGrid<3>, 3>(dofs, run);
  }
  return done;
}

template bool try_own_kernels(const Problem&, CsrMatrix<float>&, Vector<float>&);
template bool try_own_kernels(const Problem&, CsrMatrix<double>&, Vector<double>&);

}  // namespace heat
