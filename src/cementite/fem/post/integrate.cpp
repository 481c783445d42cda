#include "cementite/fem/post/integrate.hpp"

namespace cementite::detail {

double total(const Context& context, const DeviceArray<double>& values) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "Cementite::integrate::total",
      Range(context.space(), 0, static_cast<GlobalIndex>(values.size())),
      KOKKOS_LAMBDA(GlobalIndex k, double& partial) { partial += values(k); }, sum);
  return context.communicator().sum(sum);
}

}  // namespace cementite::detail
