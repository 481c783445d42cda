// Routines find the right ghosts, however they reach a vector.

#include "parts/parts.hpp"
#include "support/any.hpp"

namespace cementite::test {
namespace {

template <class Holder>
struct Source {
  Holder u;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double value = qp.function_value(*u);
      for (auto i : cell.test_functions()) fe(i) += value * qp.shape_value(i) * qp.dV();
    }
  }
};

struct ByValue {
  VectorView<const double> view;

  KOKKOS_FUNCTION const VectorView<const double>& operator*() const { return view; }
};

void with_ones(const std::function<void(const Assembler<AnyDofs<2, 1>>&, Vector<double>&)>& body) {
  on_parts(3, [&](const Context& parts) {
    const auto dh = any_dofs<2>(generate_grid(parts, Shape::quadrilateral, {7, 9}), 1);
    auto u = allocate_vector(dh);
    u = Vector<double>(dh.map(), std::vector<double>(u.size(), 1));  // its ghosts are 0
    body(Assembler(dh), u);
  });
}

TEST(Reads, ThroughAPointerHaveTheirGhostsOnACpu) {
  if (on_gpu) GTEST_SKIP() << "a GPU refuses the pointer";
  with_ones([](const auto& cells, Vector<double>& u) {
    const VectorView<const double> view = u.view();
    Vector<double> f(u.map());
    cells.assemble(Source<const VectorView<const double>*>{&view}, f);
    EXPECT_NEAR(sum(f), 4, 1e-12);
  });
}

TEST(Reads, OfTheVectorThatIsAssembledSeeItsOldValues) {
  with_ones([](const auto& cells, Vector<double>& u) {
    const Source<ByValue> source{{u.view()}};
    cells.assemble(source, u);
    EXPECT_NEAR(sum(u), 4, 1e-12);
    u.fill(1);
    cells.add(source, u);
    EXPECT_NEAR(sum(u), 80 + 4, 1e-12);
  });
}

}  // namespace
}  // namespace cementite::test
