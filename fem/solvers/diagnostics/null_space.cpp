// Builds and validates the declared null space, and tests whether K's transpose shares it.

#include "cementite/fem/solvers/diagnostics/null_space.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "cementite/core/detail/noise.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

// The largest defect of a declared null vector. It allows for the rounding of coordinates far from
// the origin.
template <class T>
constexpr double null_tolerance = is_single<T> ? 1e-4 : 1e-8;

// Returns one constant vector for each component of K's blocks, for a K with no dof handler.
template <class T>
std::vector<Vector<T>> constants_by_block(const LinearOperator<T>& K) {
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
  const int b = matrix ? matrix->pattern()->block_size : 1;
  std::vector<Vector<T>> vectors;
  for (int c = 0; c < b; ++c) {
    const auto v = vectors.emplace_back(K.map()).view();
    for_each(
        K.map()->context().space(), "Cementite::solve::constants", K.map()->n_owned(),
        KOKKOS_LAMBDA(Index i) { v[i] = i % b == c ? 1 : 0; });
  }
  return vectors;
}

// Returns the vectors that `null_space` and `null_space_field` in the options stand for.
template <class T>
std::vector<Vector<T>> named_vectors(const LinearOperator<T>& K, const SolverOptions& options) {
  const std::string& name = options.null_space_field;
  if (options.null_space == NullSpace::none) {
    if (name.empty()) return {};
    throw InputError(text("null_space_field is '", name, "', but null_space is none; set both"));
  }
  const auto dofs = DofHandlerAccess::handler_of(K.map());
  if (options.null_space == NullSpace::gradients) {
    const auto has_edges = [&](const FieldInfo& field) {
      return field.family == Family::nedelec && (name.empty() || field.name == name);
    };
    if (dofs && std::ranges::any_of(dofs->fields(), has_edges)) return {};
    throw InputError(text("the null space is gradients, but K has no Nedelec field",
                          name.empty() ? "" : " '" + name + "'"));
  }
  if (!dofs) {
    if (options.null_space == NullSpace::constants && name.empty()) return constants_by_block(K);
    throw InputError(
        "K comes from no dof handler, so its fields and rigid-body modes are unknown; give the "
        "vectors to LinearSolver::set_null_space");
  }
  if (name.empty() && dofs->fields().size() > 1) {
    throw InputError(text("K has ", dofs->fields().size(), " fields; name the one that the null ",
                          "space belongs to in null_space_field, such as '",
                          dofs->fields().back().name, "'"));
  }
  std::vector<Vector<T>> modes = rigid_body_modes<T>(*dofs, name);
  if (options.null_space == NullSpace::constants) {
    const FieldInfo& field = name.empty() ? dofs->fields()[0] : dofs->field(name);
    modes.erase(modes.begin() + field.n_components, modes.end());
  }
  return modes;
}

// Tests whether x is orthogonal to `product`, a random vector in K's range, and so is a left null
// vector.
template <class T>
bool is_orthogonal(const Vector<T>& x, const Vector<T>& product) {
  const auto a = x.view(), b = product.view();
  const auto [total, squares] = sums_over<2>(
      *x.map(), "Cementite::solve::left_null_vector", KOKKOS_LAMBDA(Index i, double* sums) {
        const double term = double{a[i]} * b[i];
        sums[0] += term;
        sums[1] += term * term;
      });
  return std::abs(total) <= null_tolerance<T> * std::sqrt(squares);
}

template <class T>
double weighted_norm(const MatrixStatistics<T>& statistics, const Vector<T>& x) {
  const auto v = x.view(), w = statistics.weights.view();
  const auto squares = sums_over<1>(
      *x.map(), "Cementite::solve::weighted_norm",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += v[i] * (double{w[i]} * v[i]); });
  return std::sqrt(squares[0]);
}

}  // namespace

template <class T>
void clear_isolated(const MatrixStatistics<T>& statistics, Vector<T>& x) {
  const auto v = x.view();
  const auto rows = statistics.rows;
  for_each(
      x.context().space(), "Cementite::solve::clear_isolated", x.size(), KOKKOS_LAMBDA(Index i) {
        if (rows(i).isolated) v[i] = 0;
      });
}

template <class T>
double null_defect(const LinearOperator<T>& K, const MatrixStatistics<T>& statistics,
                   const Vector<T>& x, Workspace<T>& workspace) {
  const auto vectors = workspace.first(2);
  K.apply(x, vectors[1]);
  const double defect = weighted_norm(statistics, vectors[1]);
  if (defect == 0) return 0;
  const auto from = x.view();
  const auto to = vectors[0].view();
  const GlobalIndex first = x.map()->first_owned();
  for_each(
      x.context().space(), "Cementite::solve::scramble", x.size(), KOKKOS_LAMBDA(Index i) {
        to[i] = static_cast<T>(from[i] * noise(static_cast<std::uint64_t>(first + i)));
      });
  K.apply(vectors[0], vectors[1]);
  return defect / weighted_norm(statistics, vectors[1]);
}

template <class T>
NullBasis<T> declare_null_space(const LinearOperator<T>& K, const MatrixStatistics<T>& statistics,
                                const SolverOptions& options, std::vector<Vector<T>> given,
                                Workspace<T>& workspace) {
  for (Vector<T>& named : named_vectors(K, options)) {
    clear_isolated(statistics, given.emplace_back(std::move(named)));
  }
  NullBasis<T> basis;
  for (std::size_t k = 0; k < given.size(); ++k) {
    Vector<T>& x = given[k];
    const double length = norm(x);
    if (!std::isfinite(length) || length == 0) {
      throw InputError(
          text("vector ", k, " of the declared null space ",
               length == 0 ? "is zero, or lies on constrained dofs alone" : "holds NaN or infinity",
               "; declare only what no condition fixes"));
    }
    axpby(1 / length, x, 0, x);
    if (const double defect = null_defect(K, statistics, x, workspace);
        !(defect <= null_tolerance<T>)) {
      throw InputError(text("K does not annihilate vector ", k, " of the declared null space: ",
                            "K times it is ", std::setprecision(2), defect,
                            " of K times a random one; declare only what no condition fixes"));
    }
    for (int pass = 0; pass < 2; ++pass) project_out(Vectors<T>(basis.vectors), x);
    const double left = norm(x);
    if (left < 100 * null_tolerance<T>) continue;  // the earlier ones span it
    axpby(1 / left, x, 0, x);
    basis.vectors.push_back(std::move(x));
  }
  if (statistics.symmetric || basis.vectors.empty()) return basis;
  const auto vectors = workspace.first(2);
  fill_probe(statistics, 0, vectors[0]);
  K.apply(vectors[0], vectors[1]);
  for (const Vector<T>& x : basis.vectors) basis.left = basis.left && is_orthogonal(x, vectors[1]);
  return basis;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                                 \
  template void clear_isolated(const MatrixStatistics<T>&, Vector<T>&);                          \
  template double null_defect(const LinearOperator<T>&, const MatrixStatistics<T>&,              \
                              const Vector<T>&, Workspace<T>&);                                  \
  template NullBasis<T> declare_null_space(const LinearOperator<T>&, const MatrixStatistics<T>&, \
                                           const SolverOptions&, std::vector<Vector<T>>,         \
                                           Workspace<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
