// Finds a rigid-body motion that no boundary condition prevents. Gram-Schmidt on the rigid-body
// modes, in the energy inner product x^T K y, leaves a combination with zero energy if there is
// one. A product with K then confirms that it is a null vector.

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/null_space.hpp"

namespace cementite::detail {
namespace {

using Weights = std::vector<double>;  // [mode]: the coefficients of a combination
using Gram = std::vector<Weights>;    // [mode][mode]: the energy inner products

double product(const Gram& gram, const Weights& a, const Weights& b) {
  double total = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    total += a[k] * std::inner_product(b.begin(), b.end(), gram[k].begin(), 0.0);
  }
  return total;
}

// Returns the combinations whose energy is below `tolerance`, for normalised modes.
std::vector<Weights> without_energy(const Gram& energies, double tolerance) {
  std::vector<Weights> stiff;
  std::vector<Weights> loose;
  for (std::size_t k = 0; k < energies.size(); ++k) {
    Weights x(energies.size());
    x[k] = 1;
    for (const Weights& earlier : stiff) {
      const double share = product(energies, earlier, x) / product(energies, earlier, earlier);
      for (std::size_t j = 0; j < k; ++j) x[j] -= share * earlier[j];
    }
    double size = 0;
    for (const double weight : x) size += std::abs(weight);
    (std::abs(product(energies, x, x)) <= tolerance * size * size ? loose : stiff).push_back(x);
  }
  return loose;
}

// Formats a direction as "x" or as "(0.71, 0.71, 0)".
std::string direction(Weights x) {
  const double length = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
  std::string list;
  for (std::size_t k = 0; k < x.size(); ++k) {
    const double cosine = std::round(100 * x[k] / length) / 100 + 0.0;
    if (std::abs(x[k]) > (1 - 1e-5) * length) return text("xyz"[k]);
    list += text(k == 0 ? "(" : ", ", cosine);
  }
  return list + ")";
}

// Describes a free motion in words. The translations precede the rotations, so the last mode with a
// nonzero weight tells which kind it is.
std::string describe(const Weights& x, const FieldInfo& field, int dimension) {
  const int n = field.n_components;
  int last = static_cast<int>(x.size()) - 1;
  while (x[last] == 0) --last;
  const std::string subject = text("field '", field.name, "'");
  if (n == 1 || n != dimension) {
    return text(n == 1 ? "" : text("component ", last, " of "), subject,
                ": any constant can be added to it");
  }
  if (last < n) {
    return text(subject, ": it is free to translate along ", direction({x.begin(), x.begin() + n}));
  }
  return text(subject, ": it is free to rotate",
              n == 3 ? " about an axis along " + direction({x.begin() + n, x.end()}) : "");
}

// Scales x so that x^T D x = statistics.unit, where D is K's diagonal, and returns the factor.
template <class T>
double normalise(const MatrixStatistics<T>& statistics, Vector<T>& x) {
  const auto v = x.view();
  const auto w = statistics.weights.view();
  const double unit = statistics.unit;
  const auto squares = sums_over<1>(
      *x.map(), "Cementite::solve::size_mode",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += double{v[i]} * v[i] / (w[i] * unit); });
  const double factor = squares[0] > 0 ? 1 / std::sqrt(squares[0]) : 0;
  axpby(factor, x, 0, x);
  return factor;
}

// Returns the weights of a combination of the modes that is a null vector of K and is not in the
// span of `declared`, if there is one.
template <class T>
std::optional<Weights> free_combination(const LinearOperator<T>& K,
                                        const MatrixStatistics<T>& statistics,
                                        std::vector<Vector<T>> modes, Vectors<T> declared,
                                        Workspace<T>& workspace) {
  Weights factors;
  for (Vector<T>& mode : modes) {
    clear_isolated(statistics, mode);
    factors.push_back(normalise(statistics, mode));
  }
  Vector<T>& x = workspace.first(3)[2];  // null_defect takes the other two
  Gram energies;
  for (const Vector<T>& mode : modes) {
    K.apply(mode, x);
    for (double& energy : energies.emplace_back(dots(Vectors<T>(modes), x)))
      energy /= statistics.unit;
  }
  for (Weights& weights : without_energy(energies, 2 * total_noise<T>)) {
    x.fill(0);
    const double squares = add_combination(Vectors<T>(modes), weights, 1, x);
    // With few free dofs, the modes are linearly dependent, and a combination may be only rounding.
    if (!(squares > 1e-6) || !(null_defect(K, statistics, x, workspace) <= row_noise<T>)) continue;
    project_out(declared, x);
    if (dot(x, x) < 1e-4 * squares) continue;
    for (std::size_t k = 0; k < weights.size(); ++k) weights[k] *= factors[k];
    return weights;
  }
  return std::nullopt;
}

}  // namespace

template <class T>
std::optional<Failure> find_free_motion(const LinearOperator<T>& K,
                                        const MatrixStatistics<T>& statistics, Vectors<T> declared,
                                        Workspace<T>& workspace) {
  const auto dofs = DofHandlerAccess::handler_of(K.map());
  if (!dofs) return std::nullopt;
  for (const FieldInfo& field : dofs->fields()) {
    // find_floating_component has already covered a single scalar field.
    if (field.n_components == 1 && dofs->fields().size() == 1) break;
    if (is_piola(field)) continue;
    const auto weights = free_combination(K, statistics, rigid_body_modes<T>(*dofs, field.name),
                                          declared, workspace);
    if (!weights) continue;
    return Failure{
        Stop::singular,
        text("no boundary condition fixes ", describe(*weights, field, dofs->grid().dimension()),
             ", so K is singular; add a Dirichlet condition that prevents this, or "
             "declare the null space")};
  }
  return std::nullopt;
}

template std::optional<Failure> find_free_motion(const LinearOperator<float>&,
                                                 const MatrixStatistics<float>&, Vectors<float>,
                                                 Workspace<float>&);
template std::optional<Failure> find_free_motion(const LinearOperator<double>&,
                                                 const MatrixStatistics<double>&, Vectors<double>,
                                                 Workspace<double>&);

}  // namespace cementite::detail
