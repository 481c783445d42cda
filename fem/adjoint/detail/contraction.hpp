#pragma once

// The one kernel of the adjoint method. It differentiates a term of the Lagrangian, which is an
// integral or the product of a residual with an adjoint vector, by whatever a Seed names. At each
// point it calls the user's function once for each of the subject's numbers there, and then applies
// the transpose of the subject's interpolation. The seed is a run-time value, so a term is compiled
// once for all subjects.

#include "cementite/fem/adjoint/detail/subject.hpp"
#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/automatic.hpp"
#include "cementite/fem/post/field_view.hpp"

namespace cementite::detail {

enum class Form { energy, residual, integrand };

/// The seeds that a kernel is compiled for. Each value includes those before it.
enum class Reach { cells, fields, coordinates };

inline constexpr int max_field_components = 9;

/// The `fe` of a residual, which sums the terms times the adjoint's entries.
template <class E>
struct ContractingVector {
  const CellContext<E>& context;
  const double* adjoint;
  Varied& sum;

  struct Row {
    Varied& sum;
    double weight;

    template <class S>
    CEMENTITE_INLINE void operator+=(S x) const {
      sum += weight * x;
    }

    template <class S>
    CEMENTITE_INLINE void operator-=(S x) const {
      sum -= weight * x;
    }
  };

  template <class Test>
  CEMENTITE_INLINE Row operator()(const Test& i) const {
    return {sum, adjoint[context.first_dof(i.detail.node) + i.component()]};
  }
};

template <Form Kind, Reach Seeds, class Function>
struct Contraction {
  struct Integrand {
    Function function;
    VectorView<const double> u, adjoint;
  } integrand;
  Seed seed;
  Index n_owned_cells;
  int side;  ///< facets of one cell add to the same sums, so each side has a launch of its own
  Array<int, 32> first_dofs;  ///< [field]: where it starts in a row of the sums

  template <class Cell>
  CEMENTITE_INLINE void operator()(const Cell& cell, Index) const {
    if (cell.id() >= n_owned_cells || context_of(cell).side != side) return;
    double* sums = seed.sums + GlobalIndex{cell.id()} * seed.width;
    for (const auto& qp : cell.quadrature_points()) {
      if constexpr (Seeds == Reach::cells) {
        for (int d = 0; d < seed.count; ++d) {
          Variation variation;
          add_to(sums + d, seed.factor * term(cell, qp, d, variation).derivative());
        }
      } else {
        add_point(cell, qp, sums);
      }
    }
  }

 private:
  // Only one worker adds to a sum, unless a list has an item twice.
  CEMENTITE_INLINE static void add_to(double* sum, double term) { Kokkos::atomic_add(sum, term); }

  template <class Cell>
  using Slopes = Vec<max(n_variables<Cell>, max_field_components*(1 + Cell::dim))>;

  template <class Cell, class Point>
  CEMENTITE_INLINE void add_point(const Cell& cell, const Point& qp, double* sums) const {
    const int count = seed.kind == Seed::dofs    ? int{n_variables<Cell>}
                      : seed.kind == Seed::field ? seed.count * (1 + Cell::dim)
                                                 : seed.count;
    Slopes<Cell> slopes{};
    for (int d = 0; d < count; ++d) {
      Variation variation;
      const Varied own = term(cell, qp, d, variation);
      const double stores = seed.with_stores ? variation.slope_of_stores() : 0;
      const double slope = seed.factor * (own.derivative() + stores);
      if (seed.kind == Seed::value) {
        add_to(sums, own.value());
      } else if (seed.kind == Seed::cell) {
        add_to(sums + d, slope);
      } else if (seed.kind != Seed::point) {
        slopes[d] = slope;
      } else if (variation.place >= 0) {
        add_to(seed.sums + variation.place + d, slope);
      }
    }
    if (seed.kind == Seed::dofs) add_to_dofs<0>(cell, qp, slopes, sums);
    if (seed.kind == Seed::field) add_to_field(context_of(cell), qp.index(), slopes, sums);
  }

  // The term at a point, with its derivative along one direction.
  template <class Cell, class Point>
  [[nodiscard]] CEMENTITE_INLINE Varied term(const Cell& cell, const Point& point, int direction,
                                             Variation& variation) const {
    using E = typename Cell::Element;
    using Wrapped = std::conditional_t<Seeds == Reach::coordinates, MovingPoint<E, Point>,
                                       FixedPoint<E, Point>>;
    variation.subject = seed.subject;
    variation.direction = direction;
    const Wrapped qp(point, variation);
    const VariedCell<Cell> own(cell);
    const auto u = variables<Cell>(qp, variables_at<Cell>(point, integrand.u),
                                   Seeds != Reach::cells && seed.subject == Variation::solution);
    if constexpr (Kind == Form::integrand) {
      return Varied(call_at_solution(integrand.function, own, qp, solution<Cell>(u))) * qp.dV();
    } else if constexpr (Kind == Form::residual) {
      Varied sum;
      call_residual(integrand.function, own, qp, solution<Cell>(u),
                    ContractingVector<E>{context_of(cell), integrand.adjoint.data, sum});
      return sum;
    } else {
      const auto along = variables<Cell>(qp, variables_at<Cell>(point, integrand.adjoint), false);
      Vec<n_variables<Cell>, Dual<Varied>> both;
      CEMENTITE_UNROLL
      for (int k = 0; k < n_variables<Cell>; ++k) both[k] = Dual<Varied>(u[k], 0, along[k]);
      const Dual<Varied> energy =
          call_at_solution(integrand.function, own, qp, solution<Cell>(both));
      return energy.derivative() * qp.dV();
    }
  }

  template <class Cell, class Point, int N>
  CEMENTITE_INLINE static Vec<N, Varied> variables(const Point& qp, const Vec<N>& values,
                                                   bool vary) {
    Vec<N, Varied> result = precision_cast<Varied>(values);
    if constexpr (Seeds == Reach::coordinates) move_gradients<Cell, 0>(qp, values, result);
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (vary && variation_of(qp).direction == k) result[k] = Varied(values[k], 0, 1);
    }
    return result;
  }

  template <class Cell, int F, class Point, int N>
  CEMENTITE_INLINE static void move_gradients(const Point& qp, const Vec<N>& values,
                                              Vec<N, Varied>& result) {
    using Field = FieldVariables<Cell, F>;
    static_assert(Field::nodal, "a gradient by the shape needs nodal fields");
    using Gradient = typename Field::template Gradient<double>;
    write_variables(result, Field::gradient,
                    qp.moved(read_variables<Gradient>(values, Field::gradient)));
    if constexpr (F + 1 < Cell::Element::n_fields) move_gradients<Cell, F + 1>(qp, values, result);
  }

  template <int F, class Cell, class Point, int N>
  CEMENTITE_INLINE void add_to_dofs(const Cell& cell, const Point& qp, const Vec<N>& slopes,
                                    double* sums) const {
    using Field = FieldVariables<Cell, F>;
    const auto source =
        read_variables<typename Field::template Value<double>>(slopes, Field::value);
    const auto flux =
        read_variables<typename Field::template Gradient<double>>(slopes, Field::gradient);
    double* next = sums + first_dofs[F];
    for (const auto i : cell.test_functions(FieldIndex<F>{})) {
      add_to(next++, contract(source, qp.shape_value(i)) + contract(flux, qp.shape_derivative(i)));
    }
    if constexpr (F + 1 < Cell::Element::n_fields) add_to_dofs<F + 1>(cell, qp, slopes, sums);
  }

  // The transpose of a FieldView's interpolation.
  template <class E, int N>
  CEMENTITE_INLINE void add_to_field(const CellContext<E>& context, int q, const Vec<N>& slopes,
                                     double* sums) const {
    using Map = SecondOrderMap<E::dim>;
    const Map map(required(context.derivatives), 0, *context.id, context.side, q);
    const Tensor<E::dim> to_reference = map.to_reference();
    const BasisView basis = seed.tables->bases[seed.tables->grid.kind_number(*context.id)];
    for (int c = 0; c < seed.count; ++c) {
      const Vec<E::dim> flux =
          dot(to_reference, read_variables<Vec<E::dim>>(slopes, seed.count + c * E::dim));
      double nodal[BasisView::max_size];
      for (int n = 0; n < basis.size; ++n) nodal[n] = 0;
      for (int m = 0; m < basis.n_monomials; ++m) {
        const Jet jet = evaluate(basis.monomials[m], map.reference_point());
        const double tested = slopes[c] * jet.value + dot(flux, Map::truncated(jet.gradient));
        for (int n = 0; n < basis.size; ++n) {
          nodal[n] += basis.coefficients[n * basis.n_monomials + m] * tested;
        }
      }
      for (int n = 0; n < basis.size; ++n) add_to(&sums[n * seed.count + c], nodal[n]);
    }
  }
};

/// Adds a term's derivatives to the seed's sums. An integrand ignores `adjoint`. Collective.
template <Form Kind, Reach Seeds, class Dofs, class Rule, Domain D, class Function>
void contract_term(const BasicAssembler<Dofs, Rule, D>& assembler, const Function& function,
                   const VectorView<const double>& u, const VectorView<const double>& adjoint,
                   const Seed& seed) {
  static_assert(D != Domain::interfaces,
                "gradients take terms on cells and facets, not interfaces");
  const DofHandlerBase& dofs = assembler.dof_handler();
  Contraction<Kind, Seeds, Function> body{
      {function, u, adjoint}, seed, dofs.grid().n_owned_cells(), 0, {}};
  for (int f = 0; f < std::ssize(dofs.fields()); ++f)
    body.first_dofs[f] = dofs.fields()[f].first_dof;
  const int n_sides = D == Domain::cells ? 1 : 2 * dofs.grid().cell_dimension();
  for (; body.side < n_sides; ++body.side) {
    for_each_item<Dofs, Rule, D>(AssemblerAccess::plans(assembler), "Cementite::adjoint::contract",
                                 body);
  }
}

}  // namespace cementite::detail
