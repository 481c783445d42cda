// The hook on std::cerr that reports a GPU's illegal memory access.

#include "cementite/parallel/runtime/address_faults.hpp"

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>

#include "cementite/parallel/runtime/network.hpp"

namespace cementite::detail {
namespace {

// A stream buffer whose sync() runs before each write to std::cerr.
class AddressFaultHook final : public std::streambuf {
 public:
  explicit AddressFaultHook(const char* (*fault)())
      : fault_(fault), stream_(this), tied_before_(std::cerr.tie(&stream_)) {}

 private:
  int sync() override {
    if (tied_before_ != nullptr) tied_before_->flush();
    const char* name = fault_();
    if (name == nullptr) return 0;
    const std::scoped_lock one_message(mutex_);
    std::fflush(stdout);
    std::fprintf(stderr,
                 "error: a kernel on the GPU used a bad address (%s). If a routine or a kernel of "
                 "yours reads host memory, give it a table from to_device(ctx, values) or a view() "
                 "instead; to find an index that is out of range, compile without NDEBUG or run "
                 "under compute-sanitizer\n",
                 name);
    abort_ranks(1);
    std::_Exit(1);  // skips the destructors, which would call CUDA again
  }

  const char* (*fault_)();
  std::ostream stream_;
  std::ostream* tied_before_;
  std::mutex mutex_;
};

}  // namespace

void exit_on_address_faults(const char* (*fault)()) {
  // Never deleted, since std::cerr outlives all static objects.
  [[maybe_unused]] static const AddressFaultHook* const hook = new AddressFaultHook(fault);
}

}  // namespace cementite::detail
