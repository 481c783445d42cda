// The outermost exception handler of a run.

#include "cementite/parallel/runtime/failures.hpp"

#include <new>

#include "cementite/parallel/launch.hpp"
#include "cementite/parallel/runtime/network.hpp"

namespace cementite::detail {

int report_failures(const std::function<void()>& work) {
  Communicator ranks;
  std::string message;
  try {
    ranks = Communicator::launched();
    work();
    // A rank that exited early would free GPU memory that another still has open through IPC.
    finish_together(ranks);
    return 0;
  } catch (const std::bad_alloc&) {
    message = "out of host memory; use a coarser mesh or a lower order";
  } catch (const std::exception& error) {
    message = error.what();
  } catch (...) {
    message = "the driver threw something that is no std::exception";
  }
  report_failure(ranks, message);
  return 1;
}

}  // namespace cementite::detail
