// Runs an assembler's plans around a halo exchange: the interior plans while the ghost values
// travel, and then the plans on the partition boundary.

#include <exception>

#include "cementite/fem/assembly/plan/plan.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// Defers the first exception, so that a failing part still completes the exchanges that the other
// parts wait for.
class FirstFailure {
 public:
  template <class Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

using Step = std::function<void(std::size_t)>;

void run_zone(const Plans& plans, bool on_partition_boundary, const Step& step) {
  for (std::size_t k = 0; k < plans.size(); ++k) {
    if (plans[k]->on_partition_boundary() == on_partition_boundary &&
        (k == 0 || plans[k]->n_items() > 0))
      step(k);
  }
}

FirstFailure try_plans(const Plans& plans, const Reads& reads, const Step& step) {
  FirstFailure failure;
  begin_updates(reads);
  failure.attempt([&] { run_zone(plans, false, step); });
  end_updates(reads);
  failure.attempt([&] { run_zone(plans, true, step); });
  return failure;
}

// Waits for the kernels. Returns false if a Ke that was assumed to be symmetric is not.
bool check_plans(const Plans& plans, FirstFailure& failure) {
  bool symmetric = true;
  for (const auto& plan : plans) {
    failure.attempt([&] { symmetric = plan->check_failure() && symmetric; });
  }
  return symmetric;
}

}  // namespace

void overlap(const Plans& plans, const Reads& reads, const Step& step) {
  try_plans(plans, reads, step).rethrow();
}

void run_plans(const Plans& plans, const Reads& reads, const Step& step, const Step& in_full) {
  if (plans.empty()) return;
  FirstFailure failure = try_plans(plans, reads, step);
  if (!check_plans(plans, failure)) {
    for (const bool on_partition_boundary : {false, true})
      failure.attempt([&] { run_zone(plans, on_partition_boundary, in_full); });
    check_plans(plans, failure);
  }
  agree_on_errors(plans[0]->dofs().context().communicator(), [&] { failure.rethrow(); });
  for (const auto& plan : plans) plan->verified_version = plan->dofs().grid().coordinates_version();
}

bool are_verified(const Plans& plans) {
  return plans[0]->verified_version == plans[0]->dofs().grid().coordinates_version();
}

}  // namespace cementite::detail
