#include "cementite/fem/elements/mapping/gradient_product.hpp"

#include "support/test.hpp"

namespace cementite::detail {
namespace {

const MarkedGradient<test, 3, double> a(Vec<3>{1, 2, 3});
const MarkedGradient<trial, 3, double> b(Vec<3>{0.5, -1, 1});  // a . b = 1.5

// Both as a number, and as what it adds to Ke.
void expect_value(const GradientProduct<3, double>& product, double value) {
  EXPECT_EQ(double{product}, value);
  EXPECT_EQ(product.added_to(10), 10 + value);
}

TEST(GradientProduct, Scales) {
  expect_value(dot(a, b), 1.5);
  expect_value(dot(b, a), 1.5);
  expect_value(2 * dot(a, b) * 0.25F, 0.75);
  expect_value(-dot(a * 4, 0.5 * b) / 2, -1.5);
}

TEST(GradientProduct, StandsForANumber) {
  auto product = dot(a, b);
  product += 1;
  expect_value(product * 2, 5);
  product -= 2;
  product /= 4;
  expect_value(product, 0.125);
  product = 0;
  expect_value(product, 0);
  EXPECT_EQ(dot(a, b) + 1, 2.5);
  EXPECT_EQ(dot(a, b) * dot(a, b), 2.25);
  EXPECT_EQ(a[0] > 0 ? dot(a, b) : 0.0, 1.5);
  Vec<2> v = dot(a, b) * Vec<2>{1, 2};
  v *= dot(a, b);
  EXPECT_EQ(v[1], 4.5);
}

// A conditional expression compiles only if just one arm converts to the other's type.
TEST(GradientProduct, IsNeverRoundedToTheTypeOfAnotherArm) {
  const auto compiles_with = [](auto other) {
    return requires { other > 0 ? dot(a, b) : other; };
  };
  EXPECT_TRUE(compiles_with(0.0));
  EXPECT_FALSE(compiles_with(0));
  EXPECT_FALSE(compiles_with(0.0F));
}

}  // namespace
}  // namespace cementite::detail
