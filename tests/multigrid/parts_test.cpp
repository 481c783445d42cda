// The set-up's sparse algebra, on random matrices, against dense loops.

#include "cementite/fem/solvers/multigrid/products/matrix_product.hpp"
#include "linalg/matrices.hpp"

namespace cementite::test {
namespace {

using detail::BlockMatrix;

struct Dense {
  Index rows, columns;
  std::vector<double> values = std::vector<double>(static_cast<std::size_t>(rows) * columns);

  double& operator()(Index i, Index j) { return values[static_cast<std::size_t>(i) * columns + j]; }
};

// Small integers, so that all sums are exact. Row 1 is empty and row 2 full.
BlockMatrix random_blocks(Index rows, Index columns, int height, int width, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<GlobalIndex> offsets{0};
  std::vector<Index> places;
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      if (i == 2 || (i != 1 && random() % columns < 6)) places.push_back(j);
    }
    offsets.push_back(std::ssize(places));
  }
  std::vector<double> values(places.size() * height * width);
  for (double& value : values) value = static_cast<int>(random() % 9) - 4;
  const ExecutionSpace& space = context().space();
  return {{rows, offsets.back(), detail::to_device(space, "offsets", offsets),
           detail::to_device(space, "columns", places)},
          height,
          width,
          detail::to_device(space, "values", values)};
}

Dense dense(const BlockMatrix& A, Index n_columns) {
  const ExecutionSpace& space = context().space();
  const auto offsets = detail::to_host(space, A.graph.offsets);
  const auto columns = detail::to_host(space, A.graph.columns);
  const auto values = detail::to_host(space, A.values);
  Dense result{A.graph.n_rows * A.height, n_columns * A.width};
  const int size = A.height * A.width;
  for (Index i = 0; i < A.graph.n_rows; ++i) {
    for (GlobalIndex at = offsets[i]; at < offsets[i + 1]; ++at) {
      EXPECT_TRUE(at == offsets[i] || columns[at - 1] < columns[at]);
      for (int k = 0; k < size; ++k) {
        result(i * A.height + k / A.width, columns[at] * A.width + k % A.width) =
            values[at * size + k];
      }
    }
  }
  return result;
}

constexpr int shapes[][3] = {{1, 1, 1}, {2, 2, 3}, {3, 3, 3}, {3, 3, 6},
                             {6, 3, 6}, {6, 6, 6}, {3, 6, 1}, {5, 8, 7}};

TEST(Parts, ProductsOfMatrices) {
  const ExecutionSpace& space = context().space();
  for (const auto& [height, inner, width] : shapes) {
    const Index n = height == 1 ? 9000 : 100;  // a row too long for each table in turn
    const BlockMatrix left = random_blocks(37, 50, height, inner, 1);
    const BlockMatrix right = random_blocks(50, n, inner, width, 2);
    Dense a = dense(left, 50);
    Dense b = dense(right, n);
    Dense expected{a.rows, b.columns};
    for (Index i = 0; i < a.rows; ++i) {
      for (Index k = 0; k < b.rows; ++k) {
        for (Index j = 0; j < b.columns && a(i, k) != 0; ++j) expected(i, j) += a(i, k) * b(k, j);
      }
    }
    const auto graph = detail::product_graph(space, left.graph, right.graph);
    EXPECT_TRUE(dense(detail::product(space, left, right, graph), n).values == expected.values)
        << height << inner << width;
  }
}

TEST(Parts, ProductsWithVectorsAndTransposes) {
  const ExecutionSpace& space = context().space();
  for (const auto& [height, width, unused] : shapes) {
    const BlockMatrix A = random_blocks(70, 300, height, width, 3);
    Dense a = dense(A, 300);
    Dense turned =
        dense(detail::transpose(space, A, detail::plan_transpose(space, A.graph, 300, 300)), 70);
    const std::vector<double> x = random_values(a.columns, 4);
    const std::vector<double> b = random_values(a.rows, 5);
    for (const bool single : {false, true}) {
      const auto y = detail::to_device(space, "y", b);
      const auto load = detail::to_device(space, "b", b);
      const auto from = detail::to_device(space, "x", x);
      detail::CycleMatrix(space, A, single, 4)
          .multiply<double>(IndexMap(context(), 300), from,
                            {.y = y.data(), .keep = 2, .factor = -1, .b = load.data()});
      const std::vector<double> found = detail::to_host(space, y);
      for (Index i = 0; i < a.rows; ++i) {
        double expected = 3 * b[i];
        for (Index j = 0; j < a.columns; ++j) {
          expected -= a(i, j) * x[j];
          ASSERT_EQ(turned(j, i), a(i, j));
        }
        ASSERT_NEAR(found[i], expected, 1e-11) << height << width;
      }
    }
  }
}

}  // namespace
}  // namespace cementite::test
