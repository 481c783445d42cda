// Sets up the two hierarchies of a pressure's Schur complement, and applies them.

#include "cementite/fem/solvers/blocks/pressure_schur.hpp"

#include <cmath>

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/blocks/field_integrals.hpp"
#include "cementite/fem/solvers/blocks/field_matrices.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"
#include "cementite/fem/solvers/multigrid/convection.hpp"
#include "cementite/fem/solvers/multigrid/products/matrix_product.hpp"

namespace cementite::detail {
namespace {

// With the diagonal of F in place of F, the diagonal of S comes out at about half of M / viscosity.
constexpr double jacobi_shortfall = 2;

// Returns the sign that nine tenths of the nonzero entries share, or 0. Only the entries at which
// `where` is nonzero count.
int common_sign(const IndexMap& map, const DeviceArray<double>& values,
                const DeviceArray<double>& where) {
  const auto [positive, negative] = sums_over<2>(
      map, "Cementite::Schur::sign", KOKKOS_LAMBDA(Index i, double* sums) {
        if (where(i) == 0) return;
        sums[0] += values(i) > 0 ? 1 : 0;
        sums[1] += values(i) < 0 ? 1 : 0;
      });
  return positive > 9 * negative ? 1 : negative > 9 * positive ? -1 : 0;
}

// Returns the geometric mean of F's diagonal over the lumped mass.
double typical_rate(const IndexMap& velocity, int width, const DeviceArray<double>& diagonal,
                    const DeviceArray<double>& lumped) {
  const auto [logs] = sums_over<1>(
      velocity, "Cementite::Schur::rate", KOKKOS_LAMBDA(Index i, double* sums) {
        sums[0] += ::log(abs(diagonal(GlobalIndex{i} * width)) / lumped(i));
      });
  return std::exp(logs / static_cast<double>(velocity.n_global()));
}

void scale_values(const ExecutionSpace& space, double factor, const DeviceArray<double>& values) {
  for_each(
      space, "Cementite::Schur::scale", static_cast<GlobalIndex>(values.size()),
      KOKKOS_LAMBDA(GlobalIndex k) { values(k) *= factor; });
}

// Divides each column of N by `unit` times its entry of `mass`, [owned node].
void divide_columns(const IndexMap& columns, const BlockMatrix& N, double unit,
                    const DeviceArray<double>& mass) {
  const ExecutionSpace& space = columns.context().space();
  const char* label = "Cementite::Schur::divide";
  const auto all = allocate<double>(space, label, columns.n_local());
  copy_array(space, subarray(all, 0, columns.n_owned()), subarray(mass, 0, columns.n_owned()));
  columns.update_ghosts(all);
  const Index* column = N.graph.columns.data();
  double* values = N.values.data();
  for_each(
      space, label, N.graph.n_entries,
      KOKKOS_LAMBDA(GlobalIndex at) { values[at] /= unit * all(column[at]); });
}

// Computes z = a x + y. A null y counts as 0.
template <class T>
void add_scaled(const ExecutionSpace& space, Index size, double a, const T* x, const T* y, T* z) {
  for_each(
      space, "Cementite::Schur::add", size,
      KOKKOS_LAMBDA(Index i) { z[i] = static_cast<T>(a * x[i] + (y != nullptr ? y[i] : 0)); });
}

double mean_magnitude(const IndexMap& map, const DeviceArray<double>& values) {
  const auto [sum] = sums_over<1>(
      map, "Cementite::Schur::mean",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += abs(values(i)); });
  return sum / static_cast<double>(map.n_global());
}

// Computes z = y + e (e^T r) / energy, where e is 1 at the nonzero entries of `where`.
template <class T>
void add_constant(const IndexMap& map, const DeviceArray<double>& where, const T* r, double energy,
                  const T* y, T* z) {
  const char* label = "Cementite::Schur::constant";
  const auto total = sums_over<1>(
      map, label, KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += where(i) != 0 ? r[i] : 0; });
  const auto level = static_cast<T>(total[0] / energy);
  for_each(
      map.context().space(), label, map.n_owned(),
      KOKKOS_LAMBDA(Index i) { z[i] = y[i] + (where(i) != 0 ? level : 0); });
}

}  // namespace

template <class T>
PressureSchur<T>::PressureSchur(const Unknowns& velocity, const Unknowns& pressure, const Graph& G,
                                const Graph& C, const AmgOptions& options)
    : velocity_(velocity),
      pressure_(pressure),
      options_(options),
      G_(G),
      columns_(pressure.subsystem.nodes),
      viscous_(pressure, options) {
  const ExecutionSpace& space = columns_->context().space();
  const FieldIntegrals cells(pressure.dofs.value());
  integrals_ = cells.integrals(velocity);
  lumped_ = cells.lumped_mass(velocity);
  pressure_lumped_ = cells.lumped_mass(pressure);
  mass_ = cells.mass(pressure, C);
  C_columns_ = clone(space, C.columns);
  G_entries_ = add_ghost_rows(velocity.subsystem.nodes, G_, columns_, {C_columns_});
  load_ = allocate<T>(space, "Cementite::Schur::load", columns_->n_owned());
  result_ = allocate<T>(space, "Cementite::Schur::result", columns_->n_owned());
}

template <class T>
int PressureSchur<T>::update(const SaddlePointBlocks& given, bool convective) {
  const IndexMap& velocity = *velocity_.subsystem.nodes;
  const IndexMap& pressure = *pressure_.subsystem.nodes;
  const ExecutionSpace& space = pressure.context().space();
  SaddlePointBlocks blocks = given;
  const int width = blocks.F.width;
  BlockMatrix G{G_, width, 1};
  G.make_zeros(space);
  copy_array(space, subarray(G.values, 0, G_.n_entries * width), blocks.G.values);
  G_entries_->update_ghosts(G.values, width);
  blocks.G = G;

  const DeviceArray<double> D = diagonal_of(velocity, blocks.F);
  const DeviceArray<double> diagonal = schur_diagonal(pressure, blocks, D);
  const int sign = common_sign(pressure, diagonal, diagonal);
  if (sign == 0) return 0;
  const int sign_of_C = common_sign(pressure, diagonal_of(pressure, blocks.C), diagonal);
  const double factor_of_C = sign_of_C != 0 ? sign_of_C : sign;
  scale_values(space, jacobi_shortfall, diagonal);
  viscous_.update(add_scaled_mass(pressure, factor_of_C, blocks.C, mass_, diagonal));
  const double energy = energy_of_constant(velocity, pressure, given, D, diagonal, factor_of_C);
  const double typical = mean_magnitude(pressure, diagonal);
  // If a single pinned value or a pinhole fixes the level of the pressure, S has one tiny
  // eigenvalue, that of the constant, on which GMRES would stall. It gets a coarse correction.
  constant_energy_ =
      energy > 1e-4 * typical && energy < 30 * typical ? jacobi_shortfall * energy : 0;
  diagonal_ = diagonal;

  // The second term is scaled by this rate, which gives its matrices the units of the first.
  const double unit = typical_rate(velocity, width, D, lumped_);
  const double least = 1e3 * std::numeric_limits<T>::epsilon() * unit;
  sigma_ = mass_coefficient(velocity, blocks.F, integrals_, lumped_, least, 100 * unit) / unit;
  has_laplacian_ = convective || sigma_ > 0;
  if (has_laplacian_) update_laplacian(blocks, -sign / unit, sigma_ * factor_of_C);
  if (convective) {
    update_convection(blocks.F, unit);
  } else {
    convection_.reset();
  }
  return sign;
}

template <class T>
void PressureSchur<T>::update_laplacian(const SaddlePointBlocks& blocks, double factor,
                                        double factor_of_C) {
  const ExecutionSpace& space = columns_->context().space();
  if (!laplacian_) {
    laplacian_graph_ = product_graph(space, blocks.B.graph, G_);
    // The Laplacian of an enclosed flow is singular, and its products add up more rounding.
    laplacian_.emplace(plain_unknowns<T>(select_all(*columns_, 1)), options_, 1e-10);
  }
  const BlockMatrix A = pressure_laplacian(space, factor, blocks, lumped_, laplacian_graph_);
  add_entries(space, factor_of_C, blocks.C, C_columns_, A);
  laplacian_->update(A);
}

// The pressure's convection is the Galerkin projection of the velocity's. It is stored as N M^-1.
template <class T>
void PressureSchur<T>::update_convection(const BlockMatrix& F, double unit) {
  const ExecutionSpace& space = columns_->context().space();
  const NodeMap& velocity = velocity_.subsystem.nodes;
  if (!convection_) {
    const BlockMatrix own = field_interpolation(velocity_, pressure_);
    const GalerkinPlan plan =
        plan_galerkin(velocity, &F.graph, own.graph, pressure_.subsystem.nodes, {});
    BlockMatrix P{plan.P};
    P.make_zeros(space);
    copy_array(space, subarray(P.values, 0, own.graph.n_entries), own.values);
    convection_ = {plan, P, restriction(plan, P),
                   allocate<T>(space, "Cementite::Schur::vector", plan.coarse_nodes->n_local())};
  }
  const GalerkinPlan& plan = convection_->plan;
  const BlockMatrix N =
      coarse_matrix(plan, convection_->R, convection_of(velocity, F), convection_->P);
  make_conservative(space, N);
  divide_columns(*plan.coarse_nodes, N, unit, pressure_lumped_);
  convection_->N = CycleMatrix(space, N, std::is_same_v<T, float>);
}

template <class T>
const T* PressureSchur<T>::apply(const T* r) const {
  const T* viscous = viscous_.apply(r);
  if (constant_energy_ > 0) {
    add_constant(*columns_, diagonal_, r, constant_energy_, viscous, result_.data());
    viscous = result_.data();
  }
  if (!has_laplacian_) return viscous;
  const ExecutionSpace& space = columns_->context().space();
  const Index n = columns_->n_owned();
  if (convection_) {
    convert_values(space, n, r, convection_->x.data());
    convection_->N.multiply(*convection_->plan.coarse_nodes, convection_->x,
                            Update<T>{.y = load_.data(), .self = static_cast<T>(sigma_)});
  } else {
    add_scaled<T>(space, n, sigma_, r, nullptr, load_.data());
  }
  add_scaled(space, n, 1, laplacian_.value().apply(load_.data()), viscous, result_.data());
  return result_.data();
}

template <class T>
std::string PressureSchur<T>::description() const {
  return convection_ ? "convection-diffusion" : has_laplacian_ ? "mass and Laplacian" : "mass";
}

template class PressureSchur<float>;
template class PressureSchur<double>;

}  // namespace cementite::detail
