#pragma once

// The weak form. Only the kernels_*.cpp files include this, so that they compile in parallel.

#include "discretization.hpp"

namespace heat {

struct Conduction {
  static constexpr bool symmetric = true;
  cementite::CellDataView<const double> conductivity;
  cementite::CellDataView<const double> source;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    const auto k = static_cast<typename Cell::Scalar>(conductivity[cell.id()]);
    const auto s = static_cast<typename Cell::Scalar>(source[cell.id()]);
    for (const auto& qp : cell.quadrature_points()) {
      const auto weight = k * qp.dV();
      for (auto i : cell.test_functions()) {
        fe(i) += s * qp.dV() * qp.shape_value(i);
        const auto flux = weight * qp.shape_gradient(i);
        for (auto j : cell.trial_functions()) Ke(i, j) += dot(flux, qp.shape_gradient(j));
      }
    }
  }
};

/// Heat flows in at the rate `inflow - transfer u`, which covers both flux and convection.
struct Boundary {
  static constexpr bool symmetric = true;
  double inflow;
  double transfer;

  template <class Facet, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Matrix& Ke, Vector& fe) const {
    const auto q = static_cast<typename Facet::Scalar>(inflow);
    const auto h = static_cast<typename Facet::Scalar>(transfer);
    for (const auto& qp : facet.quadrature_points()) {
      for (auto i : facet.test_functions()) {
        const auto v = qp.shape_value(i) * qp.dV();
        fe(i) += q * v;
        for (auto j : facet.trial_functions()) Ke(i, j) += h * v * qp.shape_value(j);
      }
    }
  }
};

struct Temperature {
  cementite::VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& /*cell*/, const Point& qp) const {
    return qp.function_value(u);
  }
};

template <int Dim>
struct HeatFlux {
  cementite::CellDataView<const double> conductivity;
  cementite::VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION cementite::Vec<3> operator()(const Cell& cell, const Point& qp) const {
    const auto gradient = qp.function_gradient(u);
    cementite::Vec<3> flux{};
    for (int d = 0; d < Dim; ++d) flux[d] = -conductivity[cell.id()] * gradient[d];
    return flux;
  }
};

template <class Cell, int Order>
class LagrangeDiscretization final : public Discretization {
 public:
  explicit LagrangeDiscretization(const cementite::GridBase& grid)
      : dofs_(cementite::Grid<Cell>(grid), {"temperature", {}}) {}

  [[nodiscard]] const cementite::DofHandlerBase& dofs() const override { return dofs_; }

  void assemble(const Physics& physics, cementite::Strategy strategy,
                cementite::CsrMatrix<double>& K, cementite::Vector<double>& f) const override {
    assemble_system(physics, strategy, K, f);
  }

  void assemble([[maybe_unused]] const Physics& physics,
                [[maybe_unused]] cementite::Strategy strategy,
                [[maybe_unused]] cementite::CsrMatrix<float>& K,
                [[maybe_unused]] cementite::Vector<float>& f) const override {
    if constexpr (Order == 1) {
      assemble_system(physics, strategy, K, f);
    } else {
      throw cementite::InputError("single precision is built for order 1 only");
    }
  }

  [[nodiscard]] double integral(const cementite::Vector<double>& u) const override {
    return cementite::integrate(dofs_, Temperature{u.view()});
  }

  [[nodiscard]] std::vector<double> heat_flux(const Physics& physics,
                                              const cementite::Vector<double>& u) const override {
    return cementite::cell_averages(dofs_,
                                    HeatFlux<Cell::dim>{physics.conductivity.view(), u.view()});
  }

 private:
  template <class T>
  void assemble_system(const Physics& physics, cementite::Strategy strategy,
                       cementite::CsrMatrix<T>& K, cementite::Vector<T>& f) const {
    cementite::Assembler cells(dofs_, strategy);
    cells.assemble(Conduction{physics.conductivity.view(), physics.source.view()}, K, f);
    for (const Exchange& e : physics.exchanges) {
      cementite::FacetAssembler facets(dofs_, e.set, strategy);
      facets.add(Boundary{e.flux + e.transfer * e.ambient, e.transfer}, K, f);
    }
  }

  cementite::DofHandler<cementite::Grid<Cell>, cementite::Lagrange<Order>> dofs_;
};

template <class Cell>
std::unique_ptr<Discretization> discretize(const cementite::GridBase& grid, int order) {
  if (order == 1) return std::make_unique<LagrangeDiscretization<Cell, 1>>(grid);
  if (order == 2) return std::make_unique<LagrangeDiscretization<Cell, 2>>(grid);
  return std::make_unique<LagrangeDiscretization<Cell, 3>>(grid);
}

}  // namespace heat
