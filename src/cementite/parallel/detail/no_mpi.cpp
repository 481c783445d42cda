// In place of mpi.cpp, in a build without MPI. There every communicator is one process alone.

#include <cstdlib>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/parallel/detail/messages.hpp"

namespace cementite {
namespace {

[[noreturn]] void refuse() {
  throw InputError(
      "several ranks were started, but this build of Cementite has no MPI; install "
      "libopenmpi-dev and build again, or start one process");
}

}  // namespace

Communicator Communicator::world() {
  // Else each rank would take its own part for the whole problem.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* size = std::getenv(variable);
    if (size != nullptr && std::atoi(size) > 1) refuse();
  }
  return {};
}

namespace detail {

void all_gather_bytes(const Communicator&, std::span<const std::byte>, void*) { refuse(); }
void broadcast_bytes(const Communicator&, int, std::span<std::byte>) { refuse(); }
void sum_to_first(const Communicator&, std::span<double>) { refuse(); }
std::vector<Index> all_to_all(const Communicator&, const std::vector<Index>&) { refuse(); }

struct Messages::Requests {};

Messages::Messages(Communicator ranks) : ranks_(std::move(ranks)) {}
Messages::~Messages() = default;
void Messages::receive(int, void*, std::size_t) { refuse(); }
void Messages::send(int, const void*, std::size_t) { refuse(); }
void Messages::wait() { refuse(); }

}  // namespace detail
}  // namespace cementite
