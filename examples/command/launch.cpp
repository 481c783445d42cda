#include "command/launch.hpp"

#include <csignal>
#include <iostream>

#include "cementite/core/error.hpp"

namespace command {
namespace {

using namespace cementite;

// All ranks read the same command line, and have the same to say of it.
class FirstRankSpeaks {
 public:
  FirstRankSpeaks() {
    if (Communicator::launched().rank() == 0) return;
    std::cout.setstate(std::ios::failbit);
    std::cerr.setstate(std::ios::failbit);
  }
  FirstRankSpeaks(const FirstRankSpeaks&) = delete;
  FirstRankSpeaks& operator=(const FirstRankSpeaks&) = delete;
  ~FirstRankSpeaks() {
    std::cout.clear();
    std::cerr.clear();
  }
};

}  // namespace

std::optional<int> parse_once(const std::function<bool()>& parse) {
  // A closed pipe or a limit on file size must end in a message, not in a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  Communicator ranks;
  try {
    ranks = Communicator::launched();
    const FirstRankSpeaks quiet;
    return parse() ? std::nullopt : std::optional(0);
  } catch (const std::exception& error) {
    report_failure(ranks, error.what());
    return 2;
  }
}

void print(const std::string& report) {
  if (!(std::cout << report << std::flush))
    throw Error("cannot write the report to standard output");
}

}  // namespace command
