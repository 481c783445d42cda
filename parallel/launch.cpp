// Runs work on the launched ranks, or on threads that stand in for them.

#include "cementite/parallel/launch.hpp"

#include <iostream>

#include "cementite/parallel/binding/placement_plan.hpp"
#include "cementite/parallel/runtime/failures.hpp"
#include "cementite/parallel/runtime/network.hpp"
#include "cementite/parallel/runtime/threads.hpp"

namespace cementite {

int run_on_ranks(const RunOptions& options, const std::function<void(const Communicator&)>& work) {
  return detail::report_failures([&] {
    const Communicator ranks = Communicator::launched();
    const auto n_devices = static_cast<int>(options.devices.size());
    if (ranks.size() > 1 || n_devices < 2) return work(ranks);
    apply_plan_from_environment(ranks);  // a plan binds the process, before it has threads
    detail::run_threads(n_devices, false, work);
  });
}

void report_failure(const Communicator& ranks, const std::string& message) {
  if (detail::elect_reporter(ranks)) std::cerr << "error: " + message + '\n';
}

}  // namespace cementite
