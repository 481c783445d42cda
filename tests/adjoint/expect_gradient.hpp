#pragma once

#include <gtest/gtest.h>

#include <cementite.hpp>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {

/// The Taylor test of each parameter.
template <class... Parameters>
void expect_gradients(Functional& functional, double step, const Parameters&... parameters) {
  int number = 0;
  for (const TaylorTest& found : {taylor_test(functional, parameters, step)...}) {
    SCOPED_TRACE(testing::Message() << "parameter " << number++);
    EXPECT_TRUE(found.passed);
    EXPECT_NE(found.slope, 0);
    EXPECT_LT(found.error, 1e-5);
    EXPECT_NEAR(found.order, 2, 0.1);
  }
}

}  // namespace cementite::test
