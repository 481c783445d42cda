// Interior eigenvalues and buckling loads. The eigenvalues lambda of K x = lambda B x become the
// eigenvalues 1 / (lambda - shift) of T = (K - shift B)^-1 B, of which those next to the shift lie
// at the ends of the spectrum, where Lanczos iteration finds them first.

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/eigenproblems/block_lanczos.hpp"
#include "cementite/fem/solvers/eigenproblems/pencil.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite {
namespace detail {
namespace {

// A load factor this many times that of the reversed load counts as none.
constexpr double no_buckling_ratio = 1e6;

// The operator T, for B = sign * given_B.
class ShiftInvert {
 public:
  ShiftInvert(const CsrMatrix<double>& given_K, double sign, const CsrMatrix<double>& given_B,
              const ConstraintHandler* constraints, SolverOptions options, Index width)
      : K(constrained_copy(given_K, constraints)),
        B(constrained_copy(given_B, constraints)),
        given_K_(given_K),
        given_B_(given_B),
        constraints_(constraints),
        sign_(sign),
        options_(std::move(options)),
        n_solves_(10 * width) {
    options_.rtol.reset();
    options_.throw_on_failure = false;
    options_.null_space = NullSpace::none;
  }

  // Returns the result of a trial solve, which shows whether K - shift B is singular.
  SolveResult set_shift(double shift) {
    const Stopwatch watch;
    solver_.reset();
    shift_ = shift;
    CsrMatrix<double> A = given_K_;
    add_matrices(-shift * sign_, given_B_, 1, A);
    shifted_.emplace(constrained_copy(std::move(A), constraints_));
    solver_.emplace(*shifted_, options_);
    SolverAccess::expect_solves(*solver_, n_solves_);
    Vector<double> x(K.map()), y(K.map());
    fill_with_noise(0, y);
    copy_free(y, constrained(), x.view().data);
    const SolveResult result = solve(x, y);
    setup_seconds += watch.seconds();
    return result;
  }

  [[nodiscard]] double shift() const { return shift_; }
  [[nodiscard]] double eigenvalue(double of_T) const { return shift_ + 1 / of_T; }

  [[nodiscard]] LanczosProblem problem(const CsrMatrix<double>& W, const char* name,
                                       std::function<double(double)> rank) {
    const auto apply = [this](const Vector<double>& x, Vector<double>& y) {
      require_solved(solve(x, y));
    };
    return {W, name, constrained(), apply, std::move(rank)};
  }

  static void require_solved(const SolveResult& result) {
    if (!result.converged)
      throw SolverError("the solve with the shifted K failed: " + result.message);
  }

  const CsrMatrix<double> K, B;  // with the constraints applied; B lacks the sign
  std::string method;
  double setup_seconds = 0;

 private:
  [[nodiscard]] const std::uint8_t* constrained() const {
    return constraints_ != nullptr ? constraints_->view().constrained : nullptr;
  }

  SolveResult solve(const Vector<double>& x, Vector<double>& y) {
    B.apply(x, load_);
    axpby(sign_, load_, 0, load_);
    y.fill(0);
    SolveResult result = SolverAccess::solve(solver_.value(), load_, y, Purpose::preconditioner);
    method = result.method;
    return result;
  }

  const CsrMatrix<double>&given_K_, &given_B_;
  const ConstraintHandler* constraints_;
  double sign_;
  SolverOptions options_;
  int n_solves_;
  double shift_ = 0;
  Vector<double> load_{K.map()};
  std::optional<CsrMatrix<double>> shifted_;
  std::optional<LinearSolver<double>> solver_;
};

Index block_width(int count, GlobalIndex n_free) {
  return static_cast<Index>(std::min<GlobalIndex>(count + std::max(4, count / 4), n_free));
}

// Counts the steps, shows their progress, and ends an iteration that does not converge.
class LanczosProgress {
 public:
  LanczosProgress(const IndexMap& map, int count, const ModeOptions& options)
      : count_(count), monitor_("Lanczos", limits_of(map, options)) {}

  [[nodiscard]] int iterations() const { return monitor_.iterations(); }

  // The largest relative residual of the wanted pairs.
  [[nodiscard]] double error(const BlockLanczos& search) const {
    double worst = 0;
    for (int j = 0; j < count_; ++j) {
      const auto [value, residual] = search.pairs()[j];
      worst = std::max(worst, value == 0 ? infinity : residual / std::abs(value));
    }
    return worst;
  }

  void step(BlockLanczos& search) {
    if (monitor_.exhausted()) {
      throw SolverError(text("the Lanczos iteration has a relative residual of ",
                             std::setprecision(2), error(search), " after ", iterations(),
                             " iterations; raise max_iterations or rtol"));
    }
    search.step(monitor_.rtol());
    static_cast<void>(monitor_.count(error(search)));
  }

 private:
  static Limits limits_of(const IndexMap& map, const ModeOptions& options) {
    Limits limits{options.rtol, options.max_iterations};
    if (map.communicator().rank() == 0) {
      limits.progress_after = options.linear.progress_after;
      limits.log_every = options.linear.log_every;
    }
    return limits;
  }

  int count_;
  Monitor monitor_;
};

// The energies x^T K x and x^T B x of an eigenvector, and the rounding error of the first.
struct Energies {
  double of_K, of_B, noise;
};

Energies energies_of(const ShiftInvert& T, const Vector<double>& x) {
  Vector<double> product = T.K.diagonal();
  multiply(x, product);
  Energies energies{0, 0, epsilon_of<double> * std::abs(dot(x, product))};
  T.K.apply(x, product);
  energies.of_K = dot(x, product);
  T.B.apply(x, product);
  energies.of_B = dot(x, product);
  return energies;
}

struct Eigenpair {
  double value;
  Vector<double> vector;
};

Modes collect_modes(std::vector<Eigenpair> pairs, const ShiftInvert& T, int iterations,
                    double residual) {
  std::ranges::stable_sort(pairs, {}, &Eigenpair::value);
  Modes modes{{},
              MultiVector(T.K.map(), static_cast<Index>(pairs.size())),
              iterations,
              residual,
              "shift-and-invert Lanczos with " + T.method,
              T.setup_seconds};
  for (const auto& [value, vector] : pairs) {
    modes.vectors.set_column(static_cast<Index>(modes.eigenvalues.size()), vector);
    modes.eigenvalues.push_back(value);
  }
  return modes;
}

// A shift that is an eigenvalue, as 0 is for a free body, is moved below it by as little as will
// do.
void shift_near(ShiftInvert& T, double target) {
  SolveResult result = T.set_shift(target);
  double distance = 1e-13 * typical_ratio(T.K, T.B) + 1e-9 * std::abs(target);
  for (int trial = 0; trial < 4 && result.stop == Stop::singular; ++trial, distance *= 30) {
    result = T.set_shift(target - distance);
  }
  ShiftInvert::require_solved(result);
}

Modes find_nearest(const CsrMatrix<double>& K, const CsrMatrix<double>& M,
                   const ConstraintHandler* constraints, double target, int count,
                   const ModeOptions& options) {
  if (!std::isfinite(target))
    throw InputError(text("the target is ", target, "; give a finite one"));
  const Index width =
      block_width(count, check_pencil(K, M, constraints, count, options, "nearest_modes", "M"));
  ShiftInvert T(K, 1, M, constraints, options.linear, width);
  check_diagonal(T.B, "M", "the density");
  shift_near(T, target);
  BlockLanczos search(
      T.problem(T.B, "M", [&](double value) { return std::abs(T.eigenvalue(value) - target); }),
      width);
  LanczosProgress progress(*K.map(), count, options);
  for (int moves = 0;; progress.step(search)) {
    if (progress.iterations() < 2) continue;
    // The rounding errors of an eigenvalue very near the shift would swamp the others.
    const auto [least, most] = std::ranges::minmax(
        search.pairs(), {}, [](const RitzPair& pair) { return std::abs(pair.value); });
    if (std::abs(most.value) > 1e6 * std::abs(least.value) && least.value != 0 && moves++ < 5) {
      shift_near(T, T.shift() - 1e-4 / std::abs(least.value));
      search.restart();
    } else if (progress.error(search) <= options.rtol) {
      break;
    }
  }
  std::vector<Eigenpair> pairs;
  std::vector<double> values, noise;
  for (Index j = 0; j < width; ++j) {
    Vector<double> x = search.eigenvector(j);
    const Energies energies = energies_of(T, x);
    values.push_back(energies.of_K / energies.of_B);
    noise.push_back(energies.noise / energies.of_B);
    axpby(1 / std::sqrt(energies.of_B), x, 0, x);
    if (j < count) pairs.push_back({values.back(), std::move(x)});
  }
  require_digits(values, noise, count);
  return collect_modes(std::move(pairs), T, progress.iterations(), progress.error(search));
}

// Returns how far the shift should move towards the lowest load factor, which it is not to pass.
// A shift separates the factors of a shell, which cluster, and damps those of the reversed load.
double advance_of_shift(const ShiftInvert& T, const std::vector<RitzPair>& pairs) {
  const auto [first, residual] = pairs.front();
  if (first < 0 && T.eigenvalue(first) > 0) return 0;  // it has passed all the same
  const double gap = 1 / (std::max(first, 0.0) + residual);
  const double last = pairs.back().value;
  const double spread = last > 0 ? std::min(1 / last - gap, 3 * T.shift()) : 3 * T.shift();
  return gap > 0.1 * spread ? 0.8 * gap : 0;
}

SolverError no_buckling(std::ptrdiff_t found, int count, double limit) {
  const std::string range =
      std::isfinite(limit) ? text(" below ", std::setprecision(2), limit) : "";
  if (found > 0) {
    return SolverError(text("the load has only ", found, " positive buckling factors", range,
                            ", where ", count, " were asked for"));
  }
  return SolverError(text("the load has no positive buckling factor", range,
                          ", since it compresses nothing; check its size and its direction"));
}

}  // namespace
}  // namespace detail

Modes nearest_modes(const CsrMatrix<double>& K, const CsrMatrix<double>& M, double target,
                    int count, const ModeOptions& options) {
  return detail::find_nearest(K, M, nullptr, target, count, options);
}

Modes nearest_modes(const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                    const CsrMatrix<double>& M, double target, int count,
                    const ModeOptions& options) {
  Modes modes = detail::find_nearest(K, M, &constraints, target, count, options);
  detail::complete_modes(constraints, modes.vectors);
  return modes;
}

Modes buckling_modes(const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                     const CsrMatrix<double>& G, int count, const ModeOptions& options) {
  using detail::infinity;
  const Index width = detail::block_width(
      count, detail::check_pencil(K, G, &constraints, count, options, "buckling_modes", "G"));
  detail::ShiftInvert T(K, -1, G, &constraints, options.linear, width);
  detail::check_diagonal(T.K, "K", "its coefficients");
  detail::ShiftInvert::require_solved(T.set_shift(0));
  double largest = 0;  // magnitude of 1 / lambda, for the load or for the reversed one
  // The positive factors come first, and then the values that are nearest to becoming one.
  const auto rank = [&](double value) {
    const double inverse = value / (1 + T.shift() * value);
    if (T.shift() == 0) largest = std::max(largest, std::abs(value));
    return -inverse;
  };
  detail::BlockLanczos search(T.problem(T.K, "K", rank), width);
  detail::LanczosProgress progress(*K.map(), count, options);
  const auto limit = [&] { return largest > 0 ? detail::no_buckling_ratio / largest : infinity; };
  const auto count_found = [&] {
    return std::ranges::count_if(search.pairs(), [&](const detail::RitzPair& pair) {
      return T.eigenvalue(pair.value) > 0 && T.eigenvalue(pair.value) < limit();
    });
  };
  while (progress.error(search) > options.rtol || count_found() < count) {
    const int done = progress.iterations();
    if (largest == 0 || (done >= 200 && count_found() < count)) {
      throw detail::no_buckling(count_found(), count, limit());
    }
    if (done > 0 && done % 8 == 0) {
      const double shift = T.shift() + detail::advance_of_shift(T, search.pairs());
      if (!(shift < limit())) throw detail::no_buckling(0, count, limit());
      if (shift > T.shift()) {
        detail::ShiftInvert::require_solved(T.set_shift(shift));
        search.restart();
      }
    }
    progress.step(search);
  }
  std::vector<detail::Eigenpair> pairs;
  for (Index j = 0; j < count; ++j) {
    Vector<double> x = search.eigenvector(j);
    const auto [of_K, of_G, noise] = detail::energies_of(T, x);
    if (noise > 2e-3 * of_K) {
      throw SolverError(
          detail::too_few_digits(detail::text("load factor ", j + 1), noise / of_K, false).message);
    }
    axpby(1 / std::sqrt(of_K), x, 0, x);
    pairs.push_back({-of_K / of_G, std::move(x)});
  }
  Modes modes =
      detail::collect_modes(std::move(pairs), T, progress.iterations(), progress.error(search));
  detail::complete_modes(constraints, modes.vectors);
  return modes;
}

}  // namespace cementite
