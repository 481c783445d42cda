// Starts a driver on each part.

#include "cementite/core/error.hpp"
#include "cementite/parallel/context.hpp"
#include "cementite/parallel/detail/failures.hpp"
#include "cementite/parallel/detail/one_voice.hpp"
#include "cementite/parallel/detail/threads.hpp"

namespace cementite {
namespace {

using Driver = std::function<void(Context&)>;

void drive(int& argc, char** argv, const RunOptions& options, const Driver& driver) {
  Context context(argc, argv, options);
  const Communicator& ranks = context.communicator();
  if (ranks.size() == 1 && options.devices.size() < 2) return driver(context);
  const detail::OneVoice voice;
  const auto speak_once = [&](Context& part) {
    if (part.communicator().rank() > 0) detail::OneVoice::mute_thread();
    driver(part);
  };
  if (ranks.size() == 1) return on_devices(options, speak_once);
  speak_once(context);
}

}  // namespace

void on_devices(const RunOptions& options, const Driver& driver) {
  if (options.devices.empty()) throw InputError("no devices are named; give a list such as {0, 1}");
  const Context keeps_kokkos(Communicator(), options);
  // Only Kokkos's GPU back ends take calls from several threads at once.
  detail::run_threads(static_cast<int>(options.devices.size()), !on_gpu,
                      [&](const Communicator& ranks) {
                        Context context(ranks, options);
                        driver(context);
                      });
}

int run(int& argc, char** argv, const RunOptions& options, const Driver& driver) {
  return detail::report_failures([&] { drive(argc, argv, options, driver); });
}

int run(int& argc, char** argv, const Driver& driver) {
  return detail::report_failures(
      [&] { drive(argc, argv, RunOptions::from_environment(), driver); });
}

}  // namespace cementite
