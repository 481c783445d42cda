// Routines with one mistake each. None may compile: mistakes_test.cmake expects just the errors
// that the comments announce.

#include <cementite/fem/assembly/assembler.hpp>
#include <cementite/fem/assembly/automatic.hpp>
#include <cementite/fem/assembly/physics.hpp>
#include <cementite/fem/dofs/allocate.hpp>
#include <cementite/fem/grid/cell_data.hpp>
#include <cementite/fem/post/integrate.hpp>
#include <cementite/fem/post/l2_projector.hpp>
#include <complex>

using namespace cementite;

// expect: operator() must be const
struct NotConst {
  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell&, Matrix&, Load&) {}
};

// expect: must take Ke and fe by reference
struct ByValue {
  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell&, Matrix, Load&) const {}
};

// expect: a routine needs template
struct NoLoad {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell&, Matrix&) const {}
};

// expect: give it their view()
// expect: give it their view()
// expect: give it their view()
template <class Member>
struct Holds {
  double factor;
  Member member;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell&, Matrix&, Load&) const {}
};

// A Kokkos view is no mistake.
using Allowed = Holds<Holds<DeviceArray<double>>>;
static_assert(!detail::holds_host_data<Allowed>());
static_assert(detail::holds_host_data<Holds<Vector<double>&>>());
static_assert(detail::holds_host_data<Holds<Grid<Triangle>>>());

struct WrongTerms {
  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        // expect: contract vectors with dot
        fe(i) += qp.shape_gradient(i);
        // expect: can only be added to
        fe(i) = 1.0;
        for (auto j : cell.trial_functions()) {
          // expect: with i from cell.test_functions()
          Ke(j, i) += 1;
          // expect: the values of a scalar field are numbers
          Ke(i, j) += dot(qp.shape_value(i), qp.shape_value(j));
          // expect: dot has a number and a vector
          Ke(i, j) += dot(qp.shape_gradient(i), qp.shape_value(j));
          // expect: vectors of different sizes
          Ke(i, j) += dot(Vec<3>{1, 0, 0}, qp.shape_gradient(j));
          // expect: the gradient of a scalar field is a vector
          Ke(i, j) += ddot(qp.shape_gradient(i), qp.shape_gradient(j));
          // expect: does not multiply two vectors
          Ke(i, j) += qp.shape_gradient(i) * qp.shape_gradient(j);
        }
      }
    }
  }
};

// expect: a physics gives Flux
struct SwappedFlux {
  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, double u, const Vec<2>& grad) const {
    return Flux{grad, u};
  }
};

// expect: a physics needs operator()
// expect: a residual needs operator()
// expect: function of the solution needs operator()
// expect: an integrand needs operator()
struct OfCellAlone {
  template <class Cell>
  KOKKOS_FUNCTION double operator()(const Cell&) const {
    return 0;
  }
};

// expect: an integrand needs operator()
struct NothingToProject {};

// Each kind of mistake is reported once, however often it is made.
// expect: and the like without std::
// expect: a cast would drop the derivatives
struct WrongCalls {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    const auto x = u.value();
    const auto qualified = std::sqrt(u.value()) + std::exp(x) + std::abs(x) + std::pow(x, 2) +
                           std::pow(2.0, x) + std::pow(x, x) + std::max(x, 0.0) + std::min(1, x);
    const auto rarer = std::erf(x) + std::atan2(1.0, x) + std::hypot(x, x);
    return qualified + rarer + static_cast<double>(x) * x;
  }
};

void assemble_all(const Assembler<DofHandler<Grid<Triangle>, Lagrange<1>>>& cells,
                  CsrMatrix<double>& K, Vector<double>& f, const CellData<double>& k) {
  cells.assemble(NotConst{}, K, f);
  cells.assemble(ByValue{}, K, f);
  cells.assemble(NoLoad{}, K, f);
  cells.assemble(Holds<std::vector<double>>{}, K, f);
  cells.assemble(Holds<const Vector<double>&>{1, f}, K, f);
  cells.assemble(Holds<Holds<CellData<double>>>{1, {1, k}}, K, f);
  cells.assemble(WrongTerms{}, K, f);
  cells.assemble(routine_of(SwappedFlux{}), K, f);
  cells.assemble(routine_of(OfCellAlone{}), K, f);
  cells.assemble(from_residual(OfCellAlone{}, f), K, f);
  cells.assemble(from_energy(OfCellAlone{}, f), K, f);
  integrate(cells.dof_handler(), OfCellAlone{});
  (void)L2Projector(cells.dof_handler().grid()).project(cells.dof_handler(), NothingToProject{});
  cells.assemble(from_energy(WrongCalls{}, f), K, f);
}

// The compiler's own error, since an implicit conversion would make `x > 0 ? x : 0.0` ambiguous.
// expect: Dual<double
double drop_derivatives(const Dual<double>& x) { return x; }

// expect: use float or double
// expect: use float or double
// expect: use float or double
// expect: use float or double
// expect: use float or double
void use_other_scalars(const Assembler<DofHandler<Grid<Triangle>, Lagrange<1>>>& cells) {
  const auto& dh = cells.dof_handler();
  auto K = allocate_matrix<long double>(dh);
  const auto counts = allocate_vector<int>(dh);
  auto A = allocate_matrix<std::complex<double>>(dh);
  auto b = allocate_vector<std::complex<double>>(dh);
  cells.assemble(Holds<double>{}, A, b);
  const Vector<long> numbers(dh.map());
  const CsrMatrix<short> small(K.pattern());
}
