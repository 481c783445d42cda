// The locally optimal block preconditioned conjugate gradient method (Knyazev 2001). Each iteration
// is a Rayleigh-Ritz step on S = [X P W]: the current Ritz vectors, the previous search directions
// and the preconditioned residuals. S is kept M-orthonormal, as Duersch, Shao, Yang and Gu advise
// (SIAM J. Sci. Comput. 40, 2018), so that repeated eigenvalues and tiny residuals do no harm.
// Converged modes are soft-locked: they stay in X, but add no columns to P and W.

#include "cementite/fem/solvers/eigenproblems/lobpcg.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/columns.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"
#include "cementite/fem/solvers/eigenproblems/pencil.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/selection/costs.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

struct Residual {
  double norm;         // of K x - lambda M x, weighted by M's inverse diagonal
  double noise;        // the rounding level of that norm
  double value_noise;  // the rounding error of the eigenvalue
};

Residual measure(const double* x, const double* Kx, const double* Mx, double value,
                 const Vector<double>& stiffness, const Vector<double>& mass) {
  const double* k = stiffness.values().data();
  const double* m = mass.values().data();
  const auto sums = sums_over<3>(
      *mass.map(), "Cementite::lobpcg::measure", KOKKOS_LAMBDA(Index i, double* sum) {
        const double r = Kx[i] - value * Mx[i];
        sum[0] += r * (r / m[i]);
        sum[1] += k[i] * x[i] * (k[i] * x[i] / m[i]);
        sum[2] += k[i] * x[i] * x[i];
      });
  const double epsilon = std::numeric_limits<double>::epsilon();
  return {std::sqrt(sums[0]), 200 * epsilon * std::sqrt(sums[1]), epsilon * sums[2]};
}

void form_residual(const double* Kx, const double* Mx, double value, double scale,
                   Vector<double>& residual) {
  double* r = residual.view().data;
  for_each(
      residual.context().space(), "Cementite::lobpcg::residual", residual.size(),
      KOKKOS_LAMBDA(Index i) { r[i] = scale * (Kx[i] - value * Mx[i]); });
}

// Damps an initial vector in the penalty rows, where K_ii / M_ii > limit. Its energy there would
// swamp that of all other rows in rounding.
void damp_penalty_rows(const Vector<double>& stiffness, const Vector<double>& mass, double limit,
                       double* x) {
  const auto k = stiffness.view(), m = mass.view();
  for_each(
      mass.context().space(), "Cementite::lobpcg::damp_penalty_rows", mass.size(),
      KOKKOS_LAMBDA(Index i) {
        if (k[i] > limit * m[i]) x[i] *= limit * m[i] / k[i] * 1e-10;
      });
}

class Lobpcg {
 public:
  // X has a few guard vectors beyond the `count` wanted ones, which widen the gap to the rest of
  // the spectrum and so speed up convergence.
  Lobpcg(const Pencil& pencil, int count, Index n_guesses)
      : pencil_(pencil),
        count_(count),
        width_(static_cast<Index>(
            std::min<GlobalIndex>(count + std::max(4, count / 4), pencil.n_free))),
        S_(pencil.K.map(), 3 * width_ + n_guesses),
        KS_(S_.map(), S_.columns()),
        MS_(S_.map(), S_.columns()),
        spare_(S_.map(), 2 * width_ + n_guesses) {}

  void start(const std::vector<Vector<double>>& guesses) {
    kept_ = 0;
    active_.clear();
    earlier_.clear();
    Index size = 0;
    for (const Vector<double>& guess : guesses)
      copy_free(guess, pencil_.constrained, S_.data(size++));
    for (int seed = 0; seed < width_; ++seed) {
      fill_with_noise(seed, z_);
      take_direction(size++);
    }
    for (Index j = 0; j < size; ++j)
      damp_penalty_rows(stiffness_, mass_, 1e10 * pencil_.typical, S_.data(j));
    size = extend(size);
    if (size < width_) throw SolverError("M is singular; check the density");
    rayleigh_ritz(size);
  }

  // Selects the active modes, which have not converged, and returns the largest relative residual
  // of the wanted ones.
  double select_active(double rtol) {
    active_.clear();
    double worst = 0;
    const double shift = pencil_.shift;
    value_noise_.resize(width_);
    for (Index j = 0; j < width_; ++j) {
      const auto [norm, noise, value_noise] =
          measure(S_.data(j), KS_.data(j), MS_.data(j), values_[j], stiffness_, mass_);
      if (!std::isfinite(norm))
        throw SolverError("the residuals overflowed; choose units that bring K and M nearer to 1");
      value_noise_[j] = value_noise;
      // The residual of an eigenvalue near 0 is taken relative to the highest wanted one.
      const double value = std::abs(values_[j] - shift);
      const double size = std::max({value, 1e-3 * (values_[count_ - 1] - shift), 1e-3 * shift});
      // The rounding errors of stiff rows can hide the residual of soft ones. So a residual at
      // rounding level counts as converged only once the eigenvalue has stopped changing.
      const double change = earlier_.empty() ? value : std::abs(values_[j] - earlier_[j]);
      const bool settled = change <= std::max(rtol * rtol * size, 4 * value_noise);
      const double error = norm <= noise && settled ? 0 : norm / size;
      if (error > rtol) active_.push_back({j, norm});
      if (j < count_) worst = std::max(worst, error);
    }
    return worst;
  }

  void require_digits() const {
    std::vector<double> unshifted(values_.begin(), values_.begin() + width_);
    for (double& value : unshifted) value -= pencil_.drops_zeros ? 0 : pencil_.shift;
    detail::require_digits(unshifted, value_noise_, count_);
  }

  void try_factors(double cycles) {
    if (factors_ == nullptr) factors_ = pencil_.factorise(cycles);
  }

  [[nodiscard]] bool has_factors() const { return factors_ != nullptr; }

  void step() {
    earlier_ = values_;
    Index size = 0;
    std::vector<double> residuals;  // for the factors, which solve for all of them at once
    for (const auto& [j, norm] : active_) {
      form_residual(KS_.data(j), MS_.data(j), values_[j], 1 / norm, r_);
      if (factors_ != nullptr) {
        const std::vector<double> residual = r_.to_host();
        residuals.insert(residuals.end(), residual.begin(), residual.end());
      } else {
        pencil_.precondition(r_, z_);
        take_direction(kept_ + size++);
      }
    }
    if (factors_ != nullptr) {
      const std::vector<double> all = factors_->solve(residuals, static_cast<int>(active_.size()));
      for (auto next = all.begin(); size < std::ssize(active_); next += r_.size()) {
        z_ = Vector<double>(S_.map(), std::vector<double>(next, next + r_.size()));
        take_direction(kept_ + size++);
      }
    }
    rayleigh_ritz(kept_ + extend(size));
  }

  // Recomputes K S and M S, which accumulate rounding errors as they are updated by combinations.
  void refresh() {
    apply_to_columns(pencil_.K, S_, 0, kept_, KS_);
    apply_to_columns(pencil_.M, S_, 0, kept_, MS_);
    rayleigh_ritz(kept_);
  }

  [[nodiscard]] double lowest() const { return values_[0]; }

  [[nodiscard]] Modes result() const {
    Modes modes{{values_.begin(), values_.begin() + count_}, MultiVector(S_.map(), count_)};
    copy_columns(columns(S_, 0, count_), modes.vectors.data());
    return modes;
  }

 private:
  // Makes z a column of S.
  void take_direction(Index column) {
    if (pencil_.project) pencil_.project(z_);
    copy_free(z_, pencil_.constrained, S_.data(column));
  }

  // Replaces the columns of V from `first` on by their product with C.
  void transform(MultiVector& V, Index first, const DenseMatrix& C) {
    combine(1, columns(V, first, C.rows()), C, 0, spare_.data());
    copy_columns(columns(spare_, 0, C.columns()), V.data(first));
  }

  // M-orthonormalises the `size` new columns W against [X P] and among themselves, in two passes,
  // and returns how many remain. A column that the second pass finds short was only rounding error
  // of the first, and is dropped.
  Index extend(Index size) {
    for (const bool second : {false, true}) {
      const Columns W = columns(S_, kept_, size);
      combine(-1, columns(S_, 0, kept_), dot(columns(MS_, 0, kept_), W), 1, S_.data(kept_));
      apply_to_columns(pencil_.M, S_, kept_, size, MS_);
      const DenseMatrix G = symmetric_dot(W, columns(MS_, kept_, size));
      const DenseMatrix Z = broadcast_matrix(
          *S_.map(), second ? orthonormalizer(G, 1e-4) : scaled_orthonormalizer(G, "M"));
      transform(S_, kept_, Z);
      if (second) transform(MS_, kept_, Z);
      size = Z.columns();
    }
    apply_to_columns(pencil_.K, S_, kept_, size, KS_);
    return size;
  }

  // Makes X the lowest Ritz vectors of the first `size` columns of S. P becomes an orthonormal
  // basis of the active vectors' updates, less their components in the new X.
  void rayleigh_ritz(Index size) {
    const Columns S = columns(S_, 0, size);
    const DenseMatrix B = symmetric_dot(S, columns(MS_, 0, size));
    const DenseMatrix Z = orthonormalizer(B, 1e-4);
    const Spectrum spectrum =
        symmetric_spectrum(transpose(Z) * symmetric_dot(S, columns(KS_, 0, size)) * Z);
    const DenseMatrix Y = Z * spectrum.vectors;
    DenseMatrix updates(size, static_cast<Index>(active_.size()));
    for (Index k = 0; k < updates.columns(); ++k) {
      updates.put(width_, k, Y.part(width_, active_[k].column, size - width_, 1));
    }
    const DenseMatrix others = Y.part(0, width_, size, Y.columns() - width_);
    const DenseMatrix P = others * orthonormal_factor(transpose(others) * (B * updates));
    DenseMatrix C(size, width_ + P.columns());
    C.put(0, 0, Y.part(0, 0, size, width_));
    C.put(0, width_, P);
    C = broadcast_matrix(*S_.map(), C);
    kept_ = C.columns();
    for (MultiVector* V : {&S_, &KS_, &MS_}) transform(*V, 0, C);
    values_ = broadcast_from_root(S_.map()->communicator(), spectrum.values);
  }

  struct Active {
    Index column;
    double norm;
  };

  const Pencil& pencil_;
  DirectSolver* factors_ = nullptr;
  int count_;
  Index width_;     // the number of columns of X
  Index kept_ = 0;  // the number of columns of [X P]
  MultiVector S_, KS_, MS_, spare_;
  Vector<double> stiffness_ = pencil_.K.diagonal(), mass_ = pencil_.M.diagonal();
  Vector<double> r_{S_.map()}, z_{S_.map()};
  std::vector<double> values_, value_noise_;
  std::vector<double> earlier_;  // the Ritz values before the last step
  std::vector<Active> active_;
};

}  // namespace

Modes lobpcg(const Pencil& pencil, const std::vector<Vector<double>>& guesses, int count,
             const ModeOptions& options) {
  Limits limits = limits_of(*pencil.K.map(), options);
  Lobpcg search(pencil, count, static_cast<Index>(guesses.size()));
  // If convergence is slow, a factorisation becomes the preconditioner, once it costs less than the
  // iterations that it saves. With its products, a column costs about two cycles.
  limits.forecast_window = 2;
  limits.many_iterations = 80;
  limits.gives_way = [&](double iterations_left) {
    search.try_factors(iterations_left * 2 * (count + 4));
    return false;
  };
  // On a small body, the factors may cost less than the ten iterations that they save at least.
  if (pencil.n_free <= few_rows_to_analyse) search.try_factors(10 * 2 * (count + 4));
  Monitor monitor("LOBPCG", limits);
  search.start(guesses);
  double error = search.select_active(options.rtol);
  bool started_with_factors = search.has_factors();
  while (error > options.rtol) {
    // A basis that a poor preconditioner has built is too ill-conditioned to be worth keeping.
    if (error > 1 && search.has_factors() && !std::exchange(started_with_factors, true)) {
      search.start(guesses);
      error = search.select_active(options.rtol);
    }
    const int done = monitor.iterations();
    if (done > 300 && done == options.max_iterations - 100) search.try_factors(infinity);
    if (monitor.exhausted()) {
      search.require_digits();
      throw SolverError(text("LOBPCG has a relative residual of ", std::setprecision(2), error,
                             " after ", monitor.iterations(),
                             " iterations; raise max_iterations or rtol, or for a thin or nearly "
                             "incompressible body use the direct solver"));
    }
    search.step();
    error = search.select_active(options.rtol);
    if (error <= options.rtol || monitor.iterations() % 50 == 49) {
      search.refresh();
      error = search.select_active(options.rtol);
    }
    if (search.lowest() < 0)
      throw SolverError(
          "K has a negative eigenvalue; check its coefficients, and that their "
          "contrast is within double precision");
    static_cast<void>(monitor.count(error));
  }
  search.require_digits();
  Modes modes = search.result();
  modes.iterations = monitor.iterations();
  modes.residual = error;
  return modes;
}

}  // namespace cementite::detail
