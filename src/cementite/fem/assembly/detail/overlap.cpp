// Runs an assembler's plans round an exchange of ghosts.

#include <exception>

#include "cementite/fem/assembly/detail/plan.hpp"
#include "cementite/parallel/detail/messages.hpp"

namespace cementite::detail {
namespace {

// Keeps the first exception, for when all that must still be done is done.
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

FirstFailure try_plans(const Plans& plans, const Reads& reads,
                       const std::function<void(std::size_t)>& step) {
  const auto run_zone = [&](bool on_rim) {
    for (std::size_t k = 0; k < plans.size(); ++k) {
      if (plans[k]->on_rim() == on_rim && (k == 0 || plans[k]->n_items() > 0)) step(k);
    }
  };
  FirstFailure failure;
  begin_updates(reads);
  failure.attempt([&] { run_zone(false); });
  end_updates(reads);
  failure.attempt([&] { run_zone(true); });
  return failure;
}

}  // namespace

void overlap(const Plans& plans, const Reads& reads, const std::function<void(std::size_t)>& step) {
  try_plans(plans, reads, step).rethrow();
}

void run_plans(const Plans& plans, const Reads& reads,
               const std::function<void(std::size_t)>& step) {
  if (plans.empty()) return;
  FirstFailure failure = try_plans(plans, reads, step);
  for (const auto& plan : plans) failure.attempt([&] { plan->throw_failure(); });
  agree_on_errors(plans[0]->dofs().context().communicator(), [&] { failure.rethrow(); });
}

}  // namespace cementite::detail
