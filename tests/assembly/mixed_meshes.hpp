#pragma once

// What the tests of mixed grids and of interfaces share.

#include <cementite.hpp>
#include <random>

#include "dofs/meshes.hpp"
#include "support/any.hpp"
#include "support/test.hpp"

namespace cementite::test {

/// Tetrahedra, hexahedra, wedges and pyramids, of volume 3.
inline constexpr const char* hybrids[] = {"hybrid-o1-v41.msh", "hybrid-o2-complete-v41-bin.msh",
                                          "hybrid-o2-incomplete-v22.msh"};

/// With its nodes moved at random, and a facet set "boundary".
inline GridBase fixture(const std::string& name, double distortion = 0) {
  GridBase grid(context(), distorted(read_mesh(data_path("meshes/" + name)), distortion));
  grid.add_facet_set("boundary", Topology(grid).boundary_facets());
  return grid;
}

template <class T = double>
Vector<T> random_vector(const DofHandlerBase& dofs) {
  std::mt19937 random(7);
  std::vector<T> values(dofs.ndofs());
  for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(random);
  return {dofs.map(), values};
}

template <class T>
Vector<T> product(const LinearOperator<T>& A, const Vector<T>& x) {
  Vector<T> y(x.map());
  A.apply(x, y);
  return y;
}

inline void expect_close(Vector<double> found, const Vector<double>& expected,
                         double tolerance = 1e-12) {
  ASSERT_GT(norm(expected), 0);
  axpby(-1, expected, 1, found);
  EXPECT_LE(norm(found), tolerance * norm(expected));
}

/// Each way to spread the work and to add it up must give K and f. `make` takes a Strategy.
template <class Make, class Routine>
void expect_all_ways_agree(const Make& make, const Routine& routine, const CsrMatrix<double>& K,
                           const Vector<double>& f) {
  using Access = detail::AssemblerAccess;
  for (const Strategy strategy : {Strategy::patches, Strategy::colored, Strategy::atomic}) {
    for (const bool small_buffer : {false, true}) {
      SCOPED_TRACE(detail::text(name(strategy), small_buffer ? ", in chunks" : ""));
      const auto assembler = make(strategy);
      for (const auto& plan : Access::plans(assembler)) {
        if (small_buffer) plan->chosen_buffer_limit = 200 * plan->n_dofs() * plan->n_dofs();
        plan->assumed_dependence =
            small_buffer ? detail::Dependence::matrix : detail::Dependence::none;
      }
      const auto x = random_vector(assembler.dof_handler());
      auto other = K;
      auto load = f;
      other.fill(std::nan(""));
      load.fill(std::nan(""));
      Access::run<detail::Output::both, true>(assembler, routine, &other, &load, true);
      expect_close(product(other, x), product(K, x));
      expect_close(load, f);
      assembler.add(routine, other, load);
      axpby(0, f, 0.5, load);
      expect_close(load, f);
      expect_close(product(other, x), [&] {
        auto y = product(K, x);
        axpby(0, x, 2, y);
        return y;
      }());
    }
  }
}

}  // namespace cementite::test
