#pragma once

// The definition of `apply`, carried out on dense matrices.

#include <cmath>
#include <limits>
#include <numeric>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "linalg/matrices.hpp"

namespace cementite::test {

template <class T>
std::vector<double> dense(const CsrMatrix<T>& K) {
  const HostCsr<T> host = K.to_host();
  const std::size_t n = host.offsets.size() - 1;
  std::vector<double> A(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (auto at = host.offsets[i]; at < host.offsets[i + 1]; ++at) {
      A[i * n + host.columns[at]] = host.values[at];
    }
  }
  return A;
}

template <class T>
void expect_near(const std::vector<T>& values, const std::vector<double>& expected, double error) {
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(values[i], expected[i], error) << i;
}

/// C u + g.
inline std::vector<double> distributed(const ConstraintHandler& ch, const std::vector<double>& u) {
  Vector<double> result(ch.dof_handler().map(), u);
  apply(ch, result);
  return result.to_host();
}

/// Random values where `plain` has entries, and zeros in the rest of K.
template <class T>
void fill_at_random(CsrMatrix<T>& K, const CsrMatrix<T>& plain) {
  CsrMatrix<T> ones = plain;
  ones.fill(1);
  const auto present = dense(ones);
  const std::size_t n = K.map()->n_owned();
  std::vector<T> places(K.nnz());
  std::iota(places.begin(), places.end(), T{1});
  Kokkos::deep_copy(K.values(), detail::to_device(context().space(), "places", places));
  const auto place = dense(K);
  auto values = random_values<T>(K.nnz(), 1);
  for (std::size_t k = 0; k < n * n; ++k) {
    if (place[k] != 0 && present[k] == 0) values[static_cast<std::size_t>(place[k]) - 1] = 0;
  }
  Kokkos::deep_copy(K.values(), detail::to_device(context().space(), "K", values));
}

struct DenseSystem {
  /// C and g are what `apply(ch, u)` does, which other tests check.
  DenseSystem(const ConstraintHandler& ch, const std::vector<double>& K,
              const std::vector<double>& f)
      : A(K.size()), b(f.size()), residual(f.size()) {
    const std::size_t n = f.size();
    const auto g = distributed(ch, std::vector<double>(n));
    std::vector<std::vector<AffineTerm>> C(n);
    for (Index j = 0; j < std::ssize(f); ++j) {
      std::vector<double> unit(n);
      unit[j] = 1;
      const auto column = distributed(ch, unit);
      for (std::size_t i = 0; i < n; ++i) {
        if (column[i] != g[i]) C[i].push_back({j, column[i] - g[i]});
      }
    }
    double m = 0;
    for (std::size_t i = 0; i < n; ++i) {
      m += std::abs(K[i * n + i]) / static_cast<double>(n);
      for (const AffineTerm& row : C[i]) {
        b[row.dof] += row.weight * f[i];
        residual[row.dof] += row.weight * f[i];
        for (std::size_t j = 0; j < n; ++j) {
          b[row.dof] -= row.weight * K[i * n + j] * g[j];
          for (const AffineTerm& column : C[j]) {
            A[row.dof * n + column.dof] += row.weight * K[i * n + j] * column.weight;
          }
        }
      }
    }
    for (const Index d : ch.constrained_dofs()) {
      A[d * n + d] = m;
      b[d] = m * g[d];
    }
  }

  std::vector<double> A, b;
  std::vector<double> residual;  ///< b for g = 0
};

/// Every way to constrain a system, on a matrix with no symmetry. `plain` is K without fill-in.
template <class T>
void check_apply(ConstraintHandler ch, CsrMatrix<T> K, const CsrMatrix<T>& plain) {
  const auto n = static_cast<std::size_t>(K.map()->n_owned());
  fill_at_random(K, plain);
  const auto load = random_values<T>(n, 2);
  const auto x = random_values<T>(n, 3);
  const double error = 1000 * std::numeric_limits<T>::epsilon();
  ch.update(0);
  const DenseSystem expected(ch, dense(K), {load.begin(), load.end()});
  const auto expect_load = [&](const auto& change, const std::vector<double>& result) {
    Vector<T> f(K.map(), load);
    change(f);
    expect_near(f.to_host(), result, error);
  };

  CsrMatrix<T> applied = K, zeroed = K, alone = K;
  expect_load([&](Vector<T>& f) { apply(ch, applied, f); }, expected.b);
  expect_near(dense(applied), expected.A, error);
  expect_load([&](Vector<T>& f) { apply_zero(ch, zeroed, f); }, expected.residual);
  expect_load([&](Vector<T>& f) { apply_zero(ch, f); }, expected.residual);
  const RhsData<T> data = apply(ch, alone);
  expect_load([&](Vector<T>& f) { apply_rhs(data, f); }, expected.b);
  EXPECT_EQ(dense(zeroed), dense(applied));
  EXPECT_EQ(dense(alone), dense(applied));

  const Opaque action(K);
  Vector<T> f(K.map(), load), y(K.map());
  const auto constrained = constrain(ch, action, f);
  expect_near(f.to_host(), expected.b, error);
  constrained.apply(Vector<T>(K.map(), x), y);
  std::vector<double> product(n), diagonal(n);
  for (std::size_t i = 0; i < n; ++i) {
    product[i] = std::inner_product(x.begin(), x.end(), &expected.A[i * n], 0.0);
    diagonal[i] = expected.A[i * n + i];
  }
  expect_near(y.to_host(), product, error);
  if (ch.view().mpc_offsets == nullptr) {
    expect_near(constrained.diagonal().to_host(), diagonal, error);
  }

  ch.update(0.7);
  const DenseSystem later(ch, dense(K), {load.begin(), load.end()});
  expect_load([&](Vector<T>& next) { apply_rhs(data, next); }, later.b);
  expect_load([&](Vector<T>& next) { apply_rhs(constrained, next); }, later.b);
}

/// In both layouts and precisions.
inline void check_apply(const ConstraintHandler& ch, const Coupling& coupling = {}) {
  const DofHandlerBase& dh = ch.dof_handler();
  check_apply(ch, allocate_matrix(dh, ch, coupling), allocate_matrix(dh, coupling));
  check_apply(ch, allocate_matrix<float, std::int64_t>(dh, ch, coupling),
              allocate_matrix<float>(dh, coupling));
  if (dh.fields().front().n_components != dh.fields().back().n_components) return;
  check_apply(ch, allocate_block_matrix(dh, ch, coupling), allocate_block_matrix(dh, coupling));
  check_apply(ch, allocate_block_matrix<float>(dh, ch, coupling),
              allocate_block_matrix<float>(dh, coupling));
}

}  // namespace cementite::test
