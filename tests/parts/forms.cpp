#include "parts/forms.hpp"

namespace cementite::test {
namespace forms {

struct Diffusion {
  double mass;
  VectorView<const double> source;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double load = 1 + qp.function_value(source);
      for (auto i : cell.test_functions()) {
        fe(i) += load * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += (dot(qp.shape_gradient(i), qp.shape_gradient(j)) +
                       mass * qp.shape_value(i) * qp.shape_value(j)) *
                      qp.dV();
        }
      }
    }
  }
};

struct DiffusionPhysics {
  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, double u, const Vec<3>& grad) const {
    return Flux{u, grad};
  }
};

struct Jumps {
  template <class Interface, class Matrix>
  KOKKOS_FUNCTION void operator()(const Interface& facet, Matrix& Ke) const {
    for (const auto& qp : facet.quadrature_points()) {
      for (auto i : facet.test_functions()) {
        for (auto j : facet.trial_functions()) {
          Ke(i, j) += (20 * qp.shape_value_jump(i) * qp.shape_value_jump(j) +
                       0.01 * dot(qp.shape_gradient_jump(i), qp.shape_gradient_jump(j))) *
                      qp.dV();
        }
      }
    }
  }
};

struct UnitFlux {
  template <class Facet, class Vector>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Vector& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      for (auto i : facet.test_functions()) fe(i) += qp.shape_value(i) * qp.dV();
    }
  }
};

template <bool WithPressure>
struct Solid {
  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    constexpr detail::FieldIndex<0> u;
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions(u)) {
        fe(i) += dot(Vec<3>{1, -2, 3}, qp.shape_value(i)) * qp.dV();
        for (auto j : cell.trial_functions(u)) {
          Ke(i, j) +=
              ddot(qp.shape_symmetric_gradient(i), qp.shape_symmetric_gradient(j)) * qp.dV();
        }
      }
      if constexpr (WithPressure) add_pressure(cell, qp, Ke);
    }
  }

  template <class Cell, class Point, class Matrix>
  KOKKOS_FUNCTION void add_pressure(const Cell& cell, const Point& qp, Matrix& Ke) const {
    constexpr detail::FieldIndex<0> u;
    constexpr detail::FieldIndex<1> p;
    for (auto i : cell.test_functions(u)) {
      for (auto j : cell.trial_functions(p))
        Ke(i, j) -= qp.shape_divergence(i) * qp.shape_value(j) * qp.dV();
    }
    for (auto i : cell.test_functions(p)) {
      for (auto j : cell.trial_functions(u))
        Ke(i, j) -= qp.shape_value(i) * qp.shape_divergence(j) * qp.dV();
      for (auto j : cell.trial_functions(p))
        Ke(i, j) -= qp.shape_value(i) * qp.shape_value(j) * qp.dV();
    }
  }
};

struct Value {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.function_value(u);
  }
};

struct History {
  VectorView<const double> u;
  PointDataView<double> state;

  template <class Cell, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double next = state.committed(qp) + qp.function_value(u);
      state.store(qp, next);
      for (auto i : cell.test_functions()) fe(i) += next * qp.shape_value(i) * qp.dV();
    }
  }
};

}  // namespace forms

void diffuse(const ScalarDofs& dofs, double mass, const Vector<double>& source,
             CsrMatrix<double>& K, Vector<double>& f, Strategy strategy) {
  Assembler(dofs, strategy).assemble(forms::Diffusion{mass, source.view()}, K, f);
}

std::unique_ptr<LinearOperator<double>> stored_diffusion(const ScalarDofs& dofs) {
  const auto none = allocate_vector(dofs);
  auto f = allocate_vector(dofs);
  return std::make_unique<ElementMatrices<double>>(
      Assembler(dofs).element_matrices(forms::Diffusion{1, none.view()}, f));
}

std::unique_ptr<LinearOperator<double>> free_diffusion(const ScalarDofs& dofs) {
  return std::make_unique<MatrixFree<double>>(dofs, forms::DiffusionPhysics{});
}

GlobalIndex penalize_jumps(const ScalarDofs& dofs, CsrMatrix<double>& K) {
  const InterfaceAssembler interfaces(dofs);
  interfaces.add(forms::Jumps{}, K);
  return interfaces.size();
}

void add_flux(const ScalarDofs& dofs, const std::string& set, Vector<double>& f) {
  FacetAssembler(dofs, set).add(forms::UnitFlux{}, f);
}

void deform(const VectorDofs& dofs, CsrMatrix<double>& K, Vector<double>& f) {
  Assembler(dofs).assemble(forms::Solid<false>{}, K, f);
}

void deform(const MixedDofs& dofs, CsrMatrix<double>& K, Vector<double>& f) {
  Assembler(dofs).assemble(forms::Solid<true>{}, K, f);
}

double integral(const ScalarDofs& dofs, const Vector<double>& u) {
  return integrate(dofs, forms::Value{u.view()});
}

double integral(const ScalarDofs& dofs, const std::string& facets, const Vector<double>& u) {
  return integrate(dofs, dofs.grid().facet_set(facets), forms::Value{u.view()});
}

std::vector<double> averages(const ScalarDofs& dofs, const Vector<double>& u) {
  return cell_averages(dofs, forms::Value{u.view()});
}

Vector<double> accumulate_state(const ScalarDofs& dofs, const Vector<double>& u,
                                PointData<double>& state) {
  auto f = allocate_vector(dofs);
  Assembler(dofs).assemble(forms::History{u.view(), state.view()}, f);
  state.commit();
  return f;
}

}  // namespace cementite::test
