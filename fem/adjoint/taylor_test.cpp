// Chooses a direction, and extrapolates the differences of a functional along it.

#include "cementite/fem/adjoint/taylor_test.hpp"

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
#include "cementite/fem/linalg/vector_arithmetic.hpp"

namespace cementite {
namespace detail {
namespace {

constexpr int n_taylor_steps = 4;

// Scales the entries [first, end) of `noise` into those of `direction`. An entry that is 0 takes
// the parameter's largest magnitude.
void scale_direction(const Vector<double>& x, const Vector<double>& noise, Index first, Index end,
                     double scale, Vector<double>& direction) {
  const double *values = x.values().data(), *random = noise.values().data();
  const double largest = max_over(
      *x.map(), "Cementite::taylor_test::largest",
      KOKKOS_LAMBDA(Index i) { return first <= i && i < end ? abs(values[i]) : 0.0; });
  double* result = direction.view().data;
  for_each(
      x.context().space(), "Cementite::taylor_test::direction", end - first,
      KOKKOS_LAMBDA(GlobalIndex k) {
        const GlobalIndex i = first + k;
        const double own = values[i] != 0 ? abs(values[i]) : largest > 0 ? largest : 1.0;
        result[i] = (scale > 0 ? scale : own) * (random[i] + (random[i] < 0 ? -1 : 1)) / 2;
      });
}

// Richardson's extrapolation to h = 0, from differences whose steps halve.
double extrapolated(std::vector<double> slopes) {
  for (int power = 2; slopes.size() > 1; power *= 2, slopes.pop_back()) {
    for (std::size_t k = 0; k + 1 < slopes.size(); ++k) {
      slopes[k] = (power * slopes[k + 1] - slopes[k]) / (power - 1);
    }
  }
  return slopes[0];
}

}  // namespace

Vector<double> taylor_direction(const Functional& functional, const ParameterState* parameter) {
  const ParameterList& list = FunctionalAccess::list(functional);
  if (parameter != nullptr) static_cast<void>(list.offset_of(*parameter));
  const Vector<double> x = functional.parameters();
  Vector<double> noise(list.map), direction(list.map);
  fill_with_noise(1, noise);
  for (const auto& state : list.states) {
    if (parameter != nullptr && parameter != state.get()) continue;
    const Index first = list.offset_of(*state);
    scale_direction(x, noise, first, first + state->n_entries(), state->step_scale(), direction);
  }
  return direction;
}

}  // namespace detail

TaylorTest taylor_test(Functional& functional, const Vector<double>& direction, double step) {
  if (!(step > 0 && std::isfinite(step))) {
    throw InputError(detail::text("the Taylor test's step is ", step, "; give a positive one"));
  }
  if (norm(direction) == 0) throw InputError("the Taylor test's direction is 0");
  const Vector<double> x = functional.parameters();
  TaylorTest test;
  std::vector<double> values;
  try {
    for (int k = 0; k < detail::n_taylor_steps; ++k) {
      test.steps.push_back(std::ldexp(step, -k));
      functional.set_parameters(x + test.steps[k] * direction);
      values.push_back(functional.value());
    }
  } catch (const Error&) {
    functional.set_parameters(x);
    throw;
  }
  // The gradient comes last, so that the functional is left with the solution for x.
  functional.set_parameters(x);
  const FunctionalGradient gradient = functional.gradient();
  test.slope = dot(gradient.entries, direction);
  std::vector<double> slopes;
  for (int k = 0; k < detail::n_taylor_steps; ++k) {
    slopes.push_back((values[k] - gradient.value) / test.steps[k]);
    test.remainders.push_back(test.steps[k] * std::abs(slopes[k] - test.slope));
  }
  test.order = std::log2(test.remainders[detail::n_taylor_steps - 2] / test.remainders.back());
  const double difference = std::abs(detail::extrapolated(slopes) - test.slope);
  test.error =
      difference > 0 ? difference / std::max(std::abs(test.slope), std::abs(slopes[0])) : 0;
  test.passed = test.error < 1e-4 || difference * step < 1e-12 * std::abs(gradient.value);
  return test;
}

}  // namespace cementite
