#include "command/dispatch.hpp"
#include "kernels.hpp"
#include "weak_form.hpp"

namespace heat {

using namespace cementite;
using command::try_as;

template <class T>
bool try_own_kernels(const Problem& problem, CsrMatrix<T>& K, Vector<T>& f) {
  const Conduction<command::Depths> in_plane{problem.conductivity.view(), problem.source.view(),
                                             problem.depths};
  const Conduction<command::NoDepth> in_solid{in_plane.conductivity, in_plane.source, {}};
  const auto plane = [&](const auto& typed) {
    Assembler(typed, problem.strategy).assemble(in_plane, K, f);
  };
  const auto solid = [&](const auto& typed) {
    Assembler(typed, problem.strategy).assemble(in_solid, K, f);
  };
  const DofHandlerBase& dofs = problem.dofs;
  if (dofs.grid().cell_dimension() < dofs.grid().dimension()) return false;
  bool done = try_as<AnyGrid<2>, 1>(dofs, plane) || try_as<AnyGrid<3>, 1>(dofs, solid);
  if constexpr (std::is_same_v<T, double>) {
    done = done || try_as<AnyGrid<2>, 2>(dofs, plane) || try_as<AnyGrid<3>, 2>(dofs, solid) ||
           try_as<AnyGrid<3>, 3>(dofs, solid);
  }
  return done;
}

template bool try_own_kernels(const Problem&, CsrMatrix<float>&, Vector<float>&);
template bool try_own_kernels(const Problem&, CsrMatrix<double>&, Vector<double>&);

}  // namespace heat
