// Runs the checks on K in order: finite entries, the declared null space, floating components and
// free rigid-body motions.

#include "cementite/fem/solvers/diagnostics/system_diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/amg.hpp"

namespace cementite::detail {
namespace {

// Returns whether the entries of the rows that are not prescribed add up to clearly less than 0.
template <class T>
bool is_negative_on_constants(const IndexMap& map, const DeviceArray<RowStatistics>& rows) {
  const auto [sum, magnitude] = sums_over<2>(
      map, "Cementite::solve::constants", KOKKOS_LAMBDA(Index i, double* sums) {
        if (rows(i).isolated) return;
        sums[0] += rows(i).sum;
        sums[1] += rows(i).magnitude;
      });
  return sum < -row_noise<T> * magnitude;
}

}  // namespace

Failure not_finite(const char* what, GlobalIndex row) {
  return {Stop::not_finite, text(what, " holds NaN or infinity in row ", row,
                                 "; check the coefficients, the loads and the element routine")};
}

template <class T>
Traits sizes_of(const LinearOperator<T>& K) {
  const IndexMap& map = *K.map();
  Traits traits{.n_rows = map.n_global(), .on_gpus = on_gpu};
  if (const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K)) traits.n_entries = matrix->nnz();
  traits.n_processors = map.communicator().sum(on_gpu ? 1.0 : map.context().space().concurrency());
  return traits;
}

template <class T>
SystemDiagnostics<T>::SystemDiagnostics(const LinearOperator<T>& K, const SolverOptions& options,
                                        const std::vector<Vector<T>>& null_vectors,
                                        Workspace<T>& workspace)
    : statistics(matrix_statistics(K, workspace)), fields(K.map(), statistics.prescribed.data()) {
  traits = sizes_of(K);
  if (const auto dofs = DofHandlerAccess::handler_of(K.map())) {
    traits.n_fields = static_cast<int>(dofs->fields().size());
  }
  traits.objection_to_amg = objection_to_amg(K);
  traits.symmetric = statistics.symmetric;
  traits.nonpositive_row = statistics.nonpositive_row;
  if (statistics.not_finite_row >= 0) {
    failure = not_finite("K", statistics.not_finite_row);
    return;
  }
  traits.negative_on_constants = is_negative_on_constants<T>(*K.map(), statistics.rows);
  null_space = declare_null_space(K, statistics, options, null_vectors, workspace);
  if (options.project_load && !null_space.left) {
    throw InputError(
        "project_load needs a null space that K's transpose shares, which this one is not; make "
        "the load consistent yourself");
  }
  free_gauge = options.null_space == NullSpace::gradients;
  null_potentials = find_null_potentials(K);
  if (!free_gauge && !null_potentials.empty()) {
    const std::string name =
        DofHandlerAccess::handler_of(K.map()).value().fields()[null_potentials[0].field].name;
    failure = {Stop::singular,
               text("K is singular: any gradient can be added to field '", name,
                    "' where it has no mass term, or one too small for this precision; add one, "
                    "or if only the curl matters there, set null_space to gradients")};
  }
  if (!failure && !free_gauge && !options.residual_only) {
    failure =
        find_floating_component(K, statistics.rows, static_cast<int>(null_space.vectors.size()));
  }
  if (!failure && !options.residual_only)
    failure = find_free_motion(K, statistics, Vectors<T>(null_space.vectors), workspace);
  statistics.rows = {};  // frees the memory for the preconditioner
}

template <class T>
std::optional<Failure> SystemDiagnostics<T>::balance(Vector<T>& f, const SolverOptions& options,
                                                     double rtol) const {
  const double size = norm(f);
  if (!null_space.left || size == 0) return std::nullopt;
  const Vectors<T> basis(null_space.vectors);
  const std::vector<double> parts = dots(basis, f);
  double imbalance = 0;
  for (const double part : parts) imbalance = std::hypot(imbalance, part / size);
  if (!options.project_load && imbalance > max(rtol, row_noise<T>)) {
    return Failure{
        Stop::singular,
        text("f has no solution: its part along the null space is ", std::setprecision(3),
             imbalance, " of its norm; balance the loads, so that sources and fluxes, ",
             "or forces and moments, add up to zero, or set project_load")};
  }
  add_combination(basis, parts, -1, f);
  if (imbalance < 0.5) return std::nullopt;
  project_out(basis, f);  // a second pass, since the first has cancelled most of f
  if (norm(f) <= 4 * epsilon_of<T> * size) f.fill(0);
  return std::nullopt;
}

template <class T>
std::optional<Failure> SystemDiagnostics<T>::balance_currents(Vector<T>& f,
                                                              const SolverOptions& options,
                                                              double rtol) {
  if (null_potentials.empty()) return std::nullopt;
  const auto diverges = [&](const NullPotentials& null) {
    return relative_divergence(null, f) > row_noise<T>;
  };
  if (!options.project_load && std::ranges::none_of(null_potentials, diverges)) return std::nullopt;
  while (current_balances.size() < null_potentials.size()) {
    current_balances.emplace_back(null_potentials[current_balances.size()], statistics.weights);
  }
  Vector<double> given = precision_cast<double>(f), balanced = given;
  for (const CurrentBalance& balance : current_balances) balance.apply(balanced);
  const double size = norm(given);
  axpby(-1, balanced, 1, given);
  if (!options.project_load && norm(given) > max(rtol, row_noise<T>) * size) {
    return Failure{Stop::singular,
                   text("f has no solution: ", std::setprecision(3), norm(given) / size,
                        " of its norm is a current that starts or ends where nothing conducts, as "
                        "the facets of a coil cause; make it the curl of a field, or set "
                        "project_load")};
  }
  f = precision_cast<T>(balanced);
  return std::nullopt;
}

template Traits sizes_of(const LinearOperator<float>&);
template Traits sizes_of(const LinearOperator<double>&);
template struct SystemDiagnostics<float>;
template struct SystemDiagnostics<double>;

}  // namespace cementite::detail
