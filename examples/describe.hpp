#pragma once

// How the examples report: one `name = value` on each line.

#include <cementite.hpp>
#include <cstdio>
#include <numeric>
#include <string>
#include <type_traits>

template <class T>
requires std::is_arithmetic_v<T>
void print(const std::string& name, T value) {
  std::printf("%s = %.15g\n", name.c_str(), static_cast<double>(value));
}

/// One of a numbered series: `name3 = value`.
template <class T>
requires std::is_arithmetic_v<T>
void print(const std::string& name, int number, T value) {
  print(name + std::to_string(number), value);
}

/// Figures that do not depend on how the dofs are numbered.
inline void describe(const cementite::CsrMatrix<double>& K) {
  const auto k = K.to_host().values;
  print("ndofs", K.map()->n_global());
  print("nnz", K.nnz());
  print("K_trace", sum(K.diagonal()));
  const double squares = std::inner_product(k.begin(), k.end(), k.begin(), 0.0);
  print("K_frobenius", std::sqrt(K.context().communicator().sum(squares)));
}

inline void describe(const cementite::CsrMatrix<double>& K, const cementite::Vector<double>& f) {
  describe(K);
  print("f_sum", sum(f));
  print("f_norm", norm(f));
}

/// Counts what a driver's loop copies to the host. The first step is left out, since it sets up.
class Traffic {
 public:
  explicit Traffic(const cementite::DofHandlerBase& dofs) : ndofs_(dofs.ndofs()) {}

  void end_step() {
    if (n_steps_++ == 0) first_ = cementite::bytes_copied_to_host();
  }

  void print() const {
    ::print("ndofs", ndofs_);
    ::print("steps", n_steps_);
    ::print("bytes_to_host", cementite::bytes_copied_to_host() - first_);
  }

 private:
  cementite::GlobalIndex ndofs_, first_ = 0, n_steps_ = 0;
};
