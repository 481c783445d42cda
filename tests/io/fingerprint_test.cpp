#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/io/checkpoint/mesh_fingerprint.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

TEST(FingerprintCache, FollowsAnotherGridAndMovedNodes) {
  Grid<Quadrilateral> grid(generate_grid(context(), Shape::quadrilateral, {2}));
  detail::FingerprintCache cache;
  const detail::MeshFingerprint first = cache.of(grid);
  EXPECT_FALSE(cache.of(generate_grid(context(), Shape::quadrilateral, {3})).matches(first));
  EXPECT_TRUE(cache.of(grid).matches(first));
  grid.transform_coordinates([](Vec<2> x) { return 2 * x; });
  EXPECT_DOUBLE_EQ(cache.of(grid).norm, 2 * first.norm);
}

}  // namespace
}  // namespace cementite::test
