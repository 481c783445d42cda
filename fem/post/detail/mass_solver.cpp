// One run of Jacobi-preconditioned CG serves all components, since they share the spectrum of M. A
// product then reads M once, whatever the number of components.

#include "cementite/fem/post/detail/mass_solver.hpp"

#include "cementite/core/device/lanes.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/solvers/krylov/krylov.hpp"

namespace cementite::detail {
namespace {

// y = M x in the C components of one group.
template <int C>
struct ComponentProduct {
  // The alignment lets a GPU load two components at once.
  struct alignas(C % 2 == 0 ? 16 : 8) Group {
    double components[C];
  };

  SparsityView pattern;
  const double* values;
  const Group* x;
  Group* y;
  int n_groups;
  int group;

  KOKKOS_FUNCTION void operator()(Index row, const RowLanes& lanes) const {
    Group sums{};
    const GlobalIndex end = pattern.offset(row + 1);
    for (GlobalIndex k = pattern.offset(row) + lanes.lane; k < end; k += lanes.size) {
      const Group other = x[GlobalIndex{pattern.columns[k]} * n_groups + group];
      CEMENTITE_UNROLL
      for (int c = 0; c < C; ++c) sums.components[c] += values[k] * other.components[c];
    }
    CEMENTITE_UNROLL
    for (int c = 0; c < C; ++c) sums.components[c] = lanes.sum(sums.components[c]);
    if (lanes.lane == 0) y[GlobalIndex{row} * n_groups + group] = sums;
  }
};

// Returns false, having done nothing, unless C divides the width.
template <int C>
bool multiply_components(const CsrMatrix<double>& M, int width, const double* x, double* y) {
  if (width % C != 0) return false;
  using Kernel = ComponentProduct<C>;
  const Index n_rows = M.map()->n_owned();
  const int lanes = lanes_for(static_cast<double>(M.pattern()->nnz()) / max(n_rows, 1), 8);
  for (int group = 0; group < width / C; ++group) {
    for_each_row(M.context().space(), "Cementite::L2Projector::multiply", n_rows, lanes,
                 Kernel{M.pattern()->view(), M.values().data(),
                        reinterpret_cast<const typename Kernel::Group*>(x),
                        reinterpret_cast<typename Kernel::Group*>(y), width / C, group});
  }
  return true;
}

// The Kronecker product of M and the identity on the components. Hanging nodes are condensed in
// each product, which leaves their rows and columns zero. So is their load, and CG never moves
// them.
class ComponentMass final : public LinearOperator<double> {
 public:
  ComponentMass(const CsrMatrix<double>& M, const DofHandlerBase& dofs)
      : M_(M), dofs_(dofs), width_(dofs.fields()[0].n_components) {
    if (!has_hanging_dofs(dofs)) return;
    continuous_ = allocate<double>(M.context().space(), "Cementite::L2Projector::continuous",
                                   dofs.map()->n_local());
  }

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override { return dofs_.map(); }

  void apply(const Vector<double>& x, Vector<double>& y) const override {
    const double* from = x.values().data();
    if (has_hanging_dofs(dofs_)) {
      copy_array(M_.context().space(), continuous_, x.values());
      distribute_hanging(dofs_, continuous_);
      from = continuous_.data();
    } else {
      x.update_ghosts();
    }
    double* to = y.view().data;
    (void)(multiply_components<6>(M_, width_, from, to) ||
           multiply_components<3>(M_, width_, from, to) ||
           multiply_components<2>(M_, width_, from, to) ||
           multiply_components<1>(M_, width_, from, to));
    condense_hanging(dofs_, y.values());
  }

  [[nodiscard]] Vector<double> diagonal() const override {
    const Vector<double> scalar = M_.diagonal();
    Vector<double> result(map());
    const double* from = scalar.values().data();
    double* to = result.view().data;
    const int width = width_;
    for_each(
        M_.context().space(), "Cementite::L2Projector::diagonal", result.size(),
        KOKKOS_LAMBDA(Index i) { to[i] = from[i / width]; });
    return result;
  }

 private:
  const CsrMatrix<double>& M_;
  DofHandlerBase dofs_;
  int width_;
  DeviceArray<double> continuous_;  // x with its hanging dofs set
};

// [component]: its largest magnitude, rounded to a power of two, or 1 if it is zero.
DeviceArray<double> component_units(const IndexMap& rows, int width, const Vector<double>& f) {
  const double* values = f.values().data();
  std::vector<double> units(width);
  for (int c = 0; c < width; ++c) {
    const double largest = max_over(
        rows, "Cementite::L2Projector::unit",
        KOKKOS_LAMBDA(Index row) { return abs(values[GlobalIndex{row} * width + c]); });
    units[c] = largest > 0 ? power_of_two(largest) : 1;
  }
  return to_device(rows.context().space(), "Cementite::L2Projector::units", units);
}

void rescale_components(const DeviceArray<double>& units, bool divide, Vector<double>& x) {
  double* values = x.view().data;
  const int width = units.extent_int(0);
  for_each(
      x.context().space(), "Cementite::L2Projector::rescale", x.size(), KOKKOS_LAMBDA(Index i) {
        values[i] = divide ? values[i] / units(i % width) : values[i] * units(i % width);
      });
}

}  // namespace

// A mass matrix is definite and, scaled by its diagonal, well conditioned on any mesh. It therefore
// needs none of the diagnostics of `solve`.
Vector<double> solve_mass(const CsrMatrix<double>& M, const DofHandlerBase& dofs,
                          Vector<double>& f) {
  const int width = dofs.fields()[0].n_components;
  Vector<double> u(f.map());
  condense_hanging(dofs, f.values());
  if (largest_magnitude(f) == 0) return u;
  // Otherwise the residual of a large component would hide that of a small one.
  const DeviceArray<double> units = component_units(*M.map(), width, f);
  rescale_components(units, true, f);

  const ComponentMass K(M, dofs);
  Vector<double> diagonal = K.diagonal();
  const double unit = largest_magnitude(diagonal);
  Vector<double> weights(f.map());
  weights.fill(1);
  divide(diagonal, weights);
  diagonal.fill(0);  // no row is a pivot
  const MatrixStatistics<double> statistics{std::move(weights), std::move(diagonal), {}, {}, unit};
  Workspace<double> workspace(f.map());
  System<double> system({K, statistics, nullptr, true, {}, true}, workspace, f, u);
  Monitor monitor("L2 projection", {.rtol = 1e-12, .max_iterations = 10000});
  const Stop stop = iterate(Solver::cg, 0, system, monitor);
  if (stop != Stop::tolerance && stop != Stop::rounding) {
    throw SolverError(text("the L2 projection stopped at the relative residual ", system.residual(),
                           "; check the mesh for degenerate cells"));
  }
  rescale_components(units, false, u);
  distribute_hanging(dofs, u.values());
  return u;
}

}  // namespace cementite::detail
