// The environment variables of Open MPI, MPICH's Hydra, MVAPICH, PMI, PALS and Slurm.

#include "cementite/parallel/runtime/launcher.hpp"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

namespace cementite::detail {
namespace {

// The value of the first variable that is set. Callers list MPI's variables before Slurm's, since
// mpirun may itself run under Slurm.
std::optional<int> number_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable))
      return static_cast<int>(std::strtol(value, nullptr, 10));
  }
  return std::nullopt;
}

std::optional<int> stated_size() {
  if (number_in({"CEMENTITE_INDEPENDENT"}) == 1) return 1;
  // Under Hydra, Slurm's tasks are Hydra's proxies and not the ranks. With PMI_PORT set, Hydra
  // gives the size only through PMI, so Slurm's count must not be used.
  if (std::getenv("PMI_PORT") != nullptr) return number_in({"PMI_SIZE"});
  return number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

std::optional<int> stated_rank() {
  return number_in({"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID"});
}

}  // namespace

int least_launched_ranks() {
  return stated_size().value_or(
      std::max(stated_rank().value_or(0) + 1,
               number_in({"MPI_LOCALNRANKS", "PALS_LOCAL_SIZE"}).value_or(1)));
}

bool launcher_may_have_started_several() {
  if (const auto size = stated_size()) return *size > 1;
  return stated_rank() || std::getenv("PMI_PORT") != nullptr;
}

std::optional<int> launcher_local_rank() {
  return number_in({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                    "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
}

std::optional<int> launcher_local_size() {
  return number_in({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE",
                    "PALS_LOCAL_SIZE"});
}

}  // namespace cementite::detail
