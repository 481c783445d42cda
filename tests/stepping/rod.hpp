#pragma once

// Linear cells on [0, 1], with matrices and vectors made by hand on the host.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/solvers/options.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"
#include "support/any.hpp"
#include "support/test.hpp"

namespace cementite::test {

inline constexpr double pi = std::numbers::pi;

using Profile = std::function<double(double x)>;

struct Rod {
  int n;
  double h = 1.0 / n;
  AnyDofs<1, 1> dofs = any_dofs<1>(generate_grid(context(), Shape::line, {n}, {0}, {1}), 1);
  ConstraintHandler constraints{dofs};
  std::vector<Index> dof = {};  ///< [node], from the left

  explicit Rod(int cells) : n(cells) {
    for (int node = 0; node <= n; ++node) dof.push_back(dof_at(dofs, "u", Vec<1>{node * h}));
  }

  /// Prescribes value(x, t) at both ends.
  void hold_ends(const std::function<double(double, double)>& value) {
    constraints.add(Dirichlet{
        "u", {"left", "right"}, [value](const Vec<1>& x, double t) { return value(x[0], t); }});
  }

  /// The sum of [a b; b c] over the cells, where {a, b, c} = entries(cell).
  template <class T, class Entries>
  void set(CsrMatrix<T>& A, const Entries& entries) const {
    HostCsr<T> host = A.to_host();
    std::fill(host.values.begin(), host.values.end(), 0);
    const auto at = [&](int i, int j) -> T& {
      const auto row = host.columns.begin() + host.offsets[dof[i]];
      return host.values[std::find(row, host.columns.end(), dof[j]) - host.columns.begin()];
    };
    for (int cell = 0; cell < n; ++cell) {
      const std::array<double, 3> e = entries(cell);
      at(cell, cell) += static_cast<T>(e[0]);
      at(cell, cell + 1) += static_cast<T>(e[1]);
      at(cell + 1, cell) += static_cast<T>(e[1]);
      at(cell + 1, cell + 1) += static_cast<T>(e[2]);
    }
    Kokkos::deep_copy(A.values(), detail::to_device(context().space(), "values", host.values));
  }

  template <class T = double>
  [[nodiscard]] CsrMatrix<T> matrix(double diagonal, double beside) const {
    auto A = allocate_matrix<T>(dofs, constraints);
    set(A, [&](int) { return std::array{diagonal, beside, diagonal}; });
    return A;
  }
  template <class T = double>
  [[nodiscard]] CsrMatrix<T> mass(double factor = 1) const {
    return matrix<T>(factor * h / 3, factor * h / 6);
  }
  template <class T = double>
  [[nodiscard]] CsrMatrix<T> stiffness(double factor = 1) const {
    return matrix<T>(factor / h, -factor / h);
  }

  /// The eigenvalue of K against M for sin(k x) or cos(k x), where these meet the ends' conditions.
  [[nodiscard]] double eigenvalue(double k) const {
    return 6 / (h * h) * (1 - std::cos(k * h)) / (2 + std::cos(k * h));
  }

  template <class T = double>
  [[nodiscard]] Vector<T> vector(const std::vector<double>& by_node) const {
    std::vector<T> values(n + 1);
    for (int node = 0; node <= n; ++node) values[dof[node]] = static_cast<T>(by_node[node]);
    return {dofs.map(), values};
  }
  template <class T = double>
  [[nodiscard]] Vector<T> sample(const Profile& profile) const {
    std::vector<double> values(n + 1);
    for (int node = 0; node <= n; ++node) values[node] = profile(node * h);
    return vector<T>(values);
  }
  template <class T = double>
  [[nodiscard]] Vector<T> constant(double value) const {
    return vector<T>(std::vector<double>(n + 1, value));
  }

  template <class T>
  [[nodiscard]] std::vector<double> by_node(const Vector<T>& u) const {
    const std::vector<T> host = u.to_host();
    std::vector<double> values(n + 1);
    for (int node = 0; node <= n; ++node) values[node] = host[dof[node]];
    return values;
  }

  /// The largest at any node; NaN if u holds one.
  template <class T>
  [[nodiscard]] double error(const Vector<T>& u, const Profile& exact) const {
    Vector<double> difference = vector(by_node(u));
    axpby(-1, sample(exact), 1, difference);
    return std::max(maximum(difference), -minimum(difference));
  }
};

/// A preconditioner that does nothing but count the matrices that it is given.
struct CountingIdentity : Preconditioner<double> {
  int updates = 0;

  void apply(const Vector<double>& r, Vector<double>& z) const override { z = r; }
  void update(const LinearOperator<double>& /*K*/) override { ++updates; }
};

inline const SolverOptions multigrid{.solver = Solver::cg, .preconditioner = Preconditioning::amg};

/// The order of convergence, from the errors with `steps` and with twice as many.
inline double observed_order(int steps, const std::function<double(int)>& error) {
  return std::log2(error(steps) / error(2 * steps));
}

}  // namespace cementite::test
