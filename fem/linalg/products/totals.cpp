// The final reduction of an integral, which does not depend on the integrand.

#include "cementite/fem/linalg/products/totals.hpp"

namespace cementite::detail {

std::vector<double> totals(const Context& context, const DeviceArray<double>& values, int width) {
  std::vector<double> sums(width);
  for (int c = 0; c < width; ++c) {
    CEMENTITE_GUARD_LAUNCH(context.space(), static_cast<GlobalIndex>(values.size()));
    Kokkos::parallel_reduce(
        "Cementite::integrate::total",
        Range(context.space(), 0, static_cast<GlobalIndex>(values.size()) / width),
        KOKKOS_LAMBDA(GlobalIndex k, double& partial) { partial += values(k * width + c); },
        sums[c]);
  }
  context.communicator().sum(std::span(sums));
  return sums;
}

}  // namespace cementite::detail
