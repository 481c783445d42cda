#include "command/dispatch.hpp"
#include "kernels.hpp"

namespace heat {

using namespace cementite;

namespace {

template <class Action>
auto with_any_cells(const DofHandlerBase& dofs, const Action& action) {
  if (dofs.grid().dimension() == 1) return action(command::AnyDofs<1>(dofs));
  if (dofs.grid().dimension() == 2) return action(command::AnyDofs<2>(dofs));
  return action(command::AnyDofs<3>(dofs));
}

/// On linear solids, the shared kernel would take a good part of the time of the assembly.
template <class Result, class Action>
Result evaluate(const DofHandlerBase& dofs, const Action& action) {
  std::optional<Result> result;
  const auto run = [&](const auto& typed) { result.emplace(action(typed)); };
  if (!command::try_as<AnyGrid<3>, 1>(dofs, run)) with_any_cells(dofs, run);
  return std::move(result).value();
}

/// The integrand of the temperature over the body.
struct Temperature {
  VectorView<const double> u;
  command::Depths depths;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    return depths[cell.id()].at(cell, qp) * qp.function_value(u);
  }
};

struct ScaledGradient {
  physics::Coefficient<> conductivity;
  command::Depths depths;
  double per_temperature;
  double per_conductivity;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION Weighted<Vec<Cell::dim>> operator()(const Cell& cell, const Point& qp,
                                                      const Solution& u) const {
    return {per_temperature * u.gradient(),
            per_conductivity * conductivity[cell.id()] * depths[cell.id()].at(cell, qp)};
  }
};

}  // namespace

template <class T>
void assemble(const Problem& problem, CsrMatrix<T>& K, Vector<T>& f) {
  with_any_cells(problem.dofs, [&](const auto& dofs) {
    if (!try_own_kernels(problem, K, f)) {
      Assembler(dofs, problem.strategy).assemble(problem.conduction(), K, f);
    }
    for (const Exchange& e : problem.exchanges) {
      const physics::Convection routine{e.transfer, e.ambient, e.flux, problem.depths};
      const FacetAssembler facets(dofs, e.set, problem.strategy);
      if (!e.lumped) {
        facets.add(routine, K, f);
        continue;
      }
      CsrMatrix<T> H(K.pattern());
      facets.add(routine, H, f);
      physics::add_lumped(std::move(H), K);
    }
  });
}

template <class T>
void add_capacity(const Problem& problem, const CellData<double>& capacity, CsrMatrix<T>& M) {
  with_any_cells(problem.dofs, [&](const auto& dofs) {
    Assembler(dofs, problem.strategy).add(physics::Mass{capacity, problem.depths}, M);
  });
}

template <class T>
Vector<T> nodal_areas(const Problem& problem, const std::string& set, CsrMatrix<T>& scratch) {
  Vector<T> areas(problem.dofs.map());
  with_any_cells(problem.dofs, [&](const auto& dofs) {
    FacetAssembler(dofs, set, problem.strategy)
        .add(physics::Convection{0, 0, 1, problem.depths}, scratch, areas);
  });
  return areas;
}

void add_radiation(const Problem& problem, const Radiator& radiator, const Vector<double>& u,
                   CsrMatrix<double>& tangent, Vector<double>& r) {
  const physics::Radiation routine{u.view(),
                                   radiator.emissivity,
                                   radiator.ambient,
                                   problem.radiation.absolute_zero,
                                   problem.stefan_boltzmann(),
                                   problem.depths};
  with_any_cells(problem.dofs, [&](const auto& dofs) {
    FacetAssembler(dofs, radiator.set, problem.strategy).add(routine, tangent, r);
  });
}

double integral(const Problem& problem, const Vector<double>& u) {
  return evaluate<double>(problem.dofs, [&](const auto& dofs) {
    return integrate(dofs, Temperature{u.view(), problem.depths});
  });
}

ErrorEstimate estimate_gradient(const Problem& problem, const Vector<double>& u, double scale,
                                double unit, const CellData<Index>* regions) {
  const auto flux =
      integrand_of(ScaledGradient{problem.conductivity, problem.depths, 1 / scale, 1 / unit}, u);
  return evaluate<ErrorEstimate>(problem.dofs, [&](const auto& dofs) {
    return regions != nullptr ? estimate_error(dofs, flux, *regions) : estimate_error(dofs, flux);
  });
}

CellData<Vec<3>> heat_flux(const Problem& problem, const Vector<double>& u) {
  return evaluate<CellData<Vec<3>>>(problem.dofs, [&](const auto& dofs) {
    return average_by_cell(dofs, integrand_of(physics::HeatFlux{problem.conductivity}, u));
  });
}

template void assemble(const Problem&, CsrMatrix<float>&, Vector<float>&);
template void assemble(const Problem&, CsrMatrix<double>&, Vector<double>&);
template Vector<float> nodal_areas(const Problem&, const std::string&, CsrMatrix<float>&);
template Vector<double> nodal_areas(const Problem&, const std::string&, CsrMatrix<double>&);
template void add_capacity(const Problem&, const CellData<double>&, CsrMatrix<float>&);
template void add_capacity(const Problem&, const CellData<double>&, CsrMatrix<double>&);

}  // namespace heat
