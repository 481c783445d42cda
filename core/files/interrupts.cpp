// The signal and exit handlers behind RemovedOnInterrupt.

#include "cementite/core/files/interrupts.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

// The registered paths. A signal handler must not take a lock, so each slot is atomic, and the code
// that exchanges a path out of its slot owns that path.
std::atomic<std::string*> slots[1024];
pid_t owner = 0;  // a forked child inherits the slots, but must not remove its parent's files

void remove_files() {
  if (getpid() != owner) return;
  for (auto& slot : slots) {
    if (const std::string* path = slot.exchange(nullptr)) unlink(path->c_str());
  }
}

void on_interrupt(int signal) {
  remove_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

bool install_handlers() {
  owner = getpid();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction present {};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) std::signal(signal, on_interrupt);
  }
  return std::atexit(remove_files) == 0;
}

}  // namespace

RemovedOnInterrupt::RemovedOnInterrupt(const std::string& path) {
  [[maybe_unused]] static const bool installed = install_handlers();
  auto copy = std::make_unique<std::string>(path);
  for (auto& slot : slots) {
    std::string* empty = nullptr;
    if (!slot.compare_exchange_strong(empty, copy.get())) continue;
    static_cast<void>(copy.release());  // NOLINT(bugprone-unused-return-value): the slot has it
    slot_ = &slot;
    return;
  }
  throw Error(text("more than ", std::size(slots), " files are being written at once"));
}

RemovedOnInterrupt::~RemovedOnInterrupt() { delete slot_->exchange(nullptr); }

}  // namespace cementite::detail
