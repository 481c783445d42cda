#pragma once

// The systems that the tests hand to PETSc, assembled in one source.

#include <string>
#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/solvers/petsc/petsc.hpp"
#include "support/test.hpp"

namespace cementite::test {

struct System {
  DofHandlerBase dofs;
  CsrMatrix<double> K;
  Vector<double> f;
  Vector<double> load;  ///< f before the constraints
};

/// The reference case seed_f64 has 20 cells a side. Unless `held`, no side is.
System heated_cube(Index cells, bool held = true);

/// The reference case elast3d_hex1 has 3 cells across and order 1, and elast3d_hex2 has 2 and 2.
System cantilever(Index across, int order, bool blocks = false, bool held = true);

/// Incompressible flow in a channel, with the fields "u" and "p".
System channel(Index cells);

/// A copy in another precision, with an index map of its own and so without a dof handler.
template <class T>
CsrMatrix<T> detached(const CsrMatrix<double>& K, int block_size = 1);

template <class T>
Vector<T> on_map_of(const CsrMatrix<T>& K, const Vector<double>& vector) {
  const std::vector<double> values = vector.to_host();
  return {K.map(), std::vector<T>(values.begin(), values.end())};
}

inline std::vector<std::string> words(const std::string& line) { return split(line, ' '); }

/// |u - expected| / |expected|, whatever their maps.
double distance(const Vector<double>& u, const Vector<double>& expected);

/// |f - K u| / |f|, by our own product.
template <class T>
double residual_of(const CsrMatrix<T>& K, const Vector<T>& f, const Vector<T>& u) {
  Vector<T> r(K.map());
  K.apply(u, r);
  axpby(1, f, -1, r);
  return norm(r) / norm(f);
}

/// Skips its tests in a build without PETSc. One that has it must be able to load it.
class WithPetsc : public testing::Test {
 protected:
  void SetUp() override {
#ifndef CEMENTITE_HAVE_PETSC
    GTEST_SKIP() << detail::objection_to_petsc();
#endif
  }
};

}  // namespace cementite::test
