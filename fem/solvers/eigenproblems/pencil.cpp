// Checks and constrains the matrices of an eigenproblem.

#include "cementite/fem/solvers/eigenproblems/pencil.hpp"

#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/dofs/ties/gather_surfaces.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite::detail {
namespace {

void check_request(int count, GlobalIndex n_free, const ModeOptions& options) {
  if (count < 1 || count > n_free) {
    throw InputError(text("cannot find ", count, " modes of a problem with ", n_free,
                          " free dofs; ask for at least 1, and no more than that"));
  }
  if (!(options.rtol > 0 && options.rtol < 1) || options.max_iterations < 1) {
    throw InputError(
        text("modes need an rtol between 0 and 1 and a max_iterations of 1 or more, but have ",
             options.rtol, " and ", options.max_iterations));
  }
}

// Tests whether y^T A x = x^T A y for two random vectors.
void check_symmetric(const CsrMatrix<double>& A, const char* name) {
  Vector<double> x(A.map()), y(A.map()), Ax(A.map()), Ay(A.map());
  fill_with_noise(1, x);
  fill_with_noise(2, y);
  A.apply(x, Ax);
  A.apply(y, Ay);
  if (!std::isfinite(norm(Ax))) throw SolverError(text(name, " holds NaN or infinity"));
  if (std::abs(dot(y, Ax) - dot(x, Ay)) <= 1e-8 * norm(Ax)) return;
  throw SolverError(text(name, " is not symmetric, as the eigensolver needs"));
}

}  // namespace

GlobalIndex check_pencil(const CsrMatrix<double>& K, const CsrMatrix<double>& M,
                         const ConstraintHandler* constraints, int count,
                         const ModeOptions& options, const char* caller, const char* second) {
  require_same_pattern(K, M, text("K and ", second).c_str());
  require_unconstrained(K, text(caller, " needs K").c_str());
  require_unconstrained(M, text(caller, " needs ", second).c_str());
  if (constraints == nullptr) {
    const std::string cure = text("pass one to ", caller);
    refuse_hanging_dofs(K.map(), cure.c_str());
    refuse_untied_dofs(K.map(), cure.c_str());
  }
  const GlobalIndex n_free =
      K.map()->n_global() - (constraints != nullptr ? constraints->n_constrained() : 0);
  check_request(count, n_free, options);
  check_symmetric(K, "K");
  check_symmetric(M, second);
  return n_free;
}

Limits limits_of(const IndexMap& map, const ModeOptions& options) {
  Limits limits{options.rtol, options.max_iterations};
  if (map.communicator().rank() == 0) {
    limits.progress_after = options.linear.progress_after;
    limits.log_every = options.linear.log_every;
  }
  return limits;
}

void check_diagonal(const CsrMatrix<double>& A, const char* name, const char* cure) {
  const Vector<double> diagonal = A.diagonal();
  const double* d = diagonal.values().data();
  const GlobalIndex row = first_where(
      *diagonal.map(), "Cementite::modes::diagonal",
      KOKKOS_LAMBDA(Index i) { return !(d[i] > 0); });
  if (row < 0) return;
  throw SolverError(
      text("the diagonal of ", name, " is not positive in row ", row, "; check ", cure));
}

double typical_ratio(const CsrMatrix<double>& K, const CsrMatrix<double>& M) {
  const Vector<double> stiffness = K.diagonal(), mass = M.diagonal();
  const auto k = stiffness.view(), m = mass.view();
  const auto [logs, count] = sums_over<2>(
      *K.map(), "Cementite::modes::shift", KOKKOS_LAMBDA(Index i, double* sums) {
        if (!(k[i] > 0 && m[i] > 0)) return;
        sums[0] += ::log(k[i] / m[i]);
        sums[1] += 1;
      });
  return count > 0 ? std::exp(logs / count) : 0;
}

CsrMatrix<double> constrained_copy(CsrMatrix<double> A, const ConstraintHandler* constraints) {
  Vector<double> unused(A.map());
  if (constraints != nullptr) apply_zero(*constraints, A, unused);
  return A;
}

void copy_free(const Vector<double>& x, const std::uint8_t* constrained, double* to) {
  const double* from = x.values().data();
  for_each(
      x.context().space(), "Cementite::lobpcg::copy_free", x.size(), KOKKOS_LAMBDA(Index i) {
        to[i] = constrained != nullptr && constrained[i] != 0 ? 0 : from[i];
      });
}

void copy_columns(const Columns& from, double* to) {
  const auto size = static_cast<std::size_t>(from.count) * from.map->n_owned();
  copy_array(from.map->context().space(), DeviceArray<double>(to, size),
             DeviceArray<const double>(from.data, size));
}

DenseMatrix scaled_orthonormalizer(const DenseMatrix& G, const std::string& name) {
  DenseMatrix scales(G.rows(), G.rows());
  for (Index i = 0; i < G.rows(); ++i) {
    if (G(i, i) < 0) {
      throw SolverError(name + " is not positive definite; check " +
                        (name == "M" ? "the density" : "its coefficients"));
    }
    scales(i, i) = G(i, i) > 0 ? 1 / std::sqrt(G(i, i)) : 0;
  }
  return scales * orthonormalizer(scales * G * scales, 1e-13);
}

void complete_modes(const ConstraintHandler& constraints, MultiVector& vectors) {
  const ConstraintSnapshot snapshot(constraints);
  for (Index j = 0; j < vectors.columns(); ++j) {
    Vector<double> mode = vectors.column(j);
    distribute(snapshot, mode, mode, false);
    vectors.set_column(j, mode);
  }
}

void require_digits(const std::vector<double>& values, const std::vector<double>& noise,
                    int count) {
  bool has_zeros = false;
  for (int j = 0; j < (has_zeros ? std::ssize(values) : count); ++j) {
    const double size = std::abs(values[j]);
    if (size <= 10 * noise[j]) {
      has_zeros = true;
    } else if (noise[j] > 2e-3 * size) {
      throw SolverError(too_few_digits(text("eigenvalue ", j + 1), noise[j] / size, false).message);
    }
  }
}

}  // namespace cementite::detail
