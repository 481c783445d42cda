// Restarted GMRES (Saad and Schultz 1986), preconditioned from the right, and flexible GMRES (Saad
// 1993), which stores each preconditioned vector.

#include <cmath>
#include <utility>

#include "cementite/fem/solvers/krylov/krylov.hpp"

namespace cementite::detail {
namespace {

// The problem min |e_1 - H y| with Arnoldi's Hessenberg matrix H, which Givens rotations keep
// triangular.
class LeastSquares {
 public:
  // Appends a column of H. Returns false, and leaves the problem as it was, if the column depends
  // linearly on the earlier ones to within `tolerance`.
  bool add_column(std::vector<double> column, double tolerance) {
    const std::size_t k = columns_.size();
    for (std::size_t j = 0; j < k; ++j) rotate(j, column);
    for (const double entry : column) largest_ = max(largest_, std::abs(entry));
    const double diagonal = std::hypot(column[k], column[k + 1]);
    if (!(diagonal > tolerance * largest_)) return false;
    rotations_.emplace_back(column[k] / diagonal, column[k + 1] / diagonal);
    rhs_.push_back(0);
    rotate(k, column);
    rotate(k, rhs_);
    columns_.push_back(std::move(column));
    return true;
  }

  [[nodiscard]] double residual_norm() const { return std::abs(rhs_.back()); }

  [[nodiscard]] std::vector<double> solution() const {
    std::vector<double> y(rhs_.begin(), rhs_.end() - 1);
    for (std::size_t k = y.size(); k-- > 0;) {
      y[k] /= columns_[k][k];
      for (std::size_t j = 0; j < k; ++j) y[j] -= columns_[k][j] * y[k];
    }
    return y;
  }

 private:
  void rotate(std::size_t j, std::vector<double>& x) const {
    const auto [cosine, sine] = rotations_[j];
    const double upper = cosine * x[j] + sine * x[j + 1];
    x[j + 1] = cosine * x[j + 1] - sine * x[j];
    x[j] = upper;
  }

  std::vector<std::vector<double>> columns_;
  std::vector<std::pair<double, double>> rotations_;
  std::vector<double> rhs_ = {1};
  double largest_ = 0;
};

// Orthogonalises the last vector against the others, scales it to their norm `length`, and returns
// the new column of H. Classical Gram-Schmidt takes all inner products in one reduction. If it
// cancels much of the vector, a second pass restores orthogonality.
template <class T>
std::vector<double> orthogonalise(std::span<Vector<T>> basis, double length) {
  const std::size_t k = basis.size() - 1;
  const double unit = 1 / (length * length);
  std::vector<double> column(k + 1);
  for (int pass = 0; pass < 2; ++pass) {
    const std::vector<double> products = dots(Vectors<T>(basis), basis[k]);
    const double left = add_combination(Vectors<T>(basis.first(k)), products, -unit, basis[k]);
    for (std::size_t j = 0; j < k; ++j) column[j] += unit * products[j];
    column[k] = std::sqrt(unit * left);
    if (left > 0.1 * products[k]) break;
  }
  if (column[k] > 0) axpby(1 / column[k], basis[k], 0, basis[k]);
  return column;
}

struct Cycle {
  std::optional<Stop> stop;
  double reduction;  // of the residual's norm, as the least-squares problem predicts it
};

// Runs one restart cycle of at most `restart` iterations, and updates u.
template <class T>
Cycle cycle(System<T>& system, Monitor& monitor, std::size_t restart, bool flexible) {
  const double error = system.error();
  const double length = system.norms().scale;
  Vector<T>& residual = system.vectors(1)[0];
  const double size = norm(residual) / length;
  axpby(1 / size, residual, 0, residual);

  LeastSquares problem;
  std::optional<Stop> stop;
  for (std::size_t k = 0; k < restart && !stop; ++k) {
    const auto basis = system.vectors(k + 2);
    Vector<T>& z = system.directions(flexible ? k + 1 : 1).back();
    system.precondition(basis[k], z);
    system.K().apply(z, basis[k + 1]);
    std::vector<double> column = orthogonalise(basis, length);
    if (!std::isfinite(column.back())) return {system.blame(z, Stop::not_finite), 1};
    if (!problem.add_column(std::move(column), epsilon_of<T>)) {
      if (k == 0) return {system.blame(z, Stop::singular), 1};
      break;  // a lucky or a true breakdown; the true residual tells which
    }
    stop = monitor.count(error * problem.residual_norm());
  }

  const std::vector<double> y = problem.solution();
  const double step = size * system.step_scale();
  if (flexible) {
    add_combination(Vectors<T>(system.directions(y.size())), y, step, system.u());
  } else {
    const auto basis = system.vectors(y.size() + 1);
    Vector<T>& z = system.directions(1)[0];
    basis.back().fill(0);
    add_combination(Vectors<T>(basis.first(y.size())), y, 1, basis.back());
    system.precondition(basis.back(), z);
    axpby(step, z, 1, system.u());
  }
  return {stop, problem.residual_norm()};
}

}  // namespace

template <class T>
Stop gmres_round(System<T>& system, Monitor& monitor, int restart, bool flexible) {
  for (;;) {
    const double before = system.residual();
    const auto [stop, reduction] = cycle(system, monitor, restart, flexible);
    if (stop) return *stop;
    system.refresh();
    const double achieved = system.residual() / before;
    // A true residual well above the predicted one is limited by rounding, which `iterate` judges.
    if (monitor.reached(system.error()) || achieved > 2 * reduction) return Stop::tolerance;
    if (!(achieved < 0.9999)) return Stop::stagnation;  // the next cycle would be the same
  }
}

template Stop gmres_round(System<float>&, Monitor&, int, bool);
template Stop gmres_round(System<double>&, Monitor&, int, bool);

}  // namespace cementite::detail
