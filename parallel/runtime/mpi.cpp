// The Network on MPI, the start and end of MPI, and the handling of ranks that fail or finish
// early, so that a job ends with a message instead of a deadlock.

#include "cementite/parallel/runtime/mpi.hpp"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <set>
#include <string_view>
#include <thread>

#include "cementite/core/error.hpp"
#include "cementite/parallel/mpi.hpp"
#include "cementite/parallel/runtime/launcher.hpp"
#include "cementite/parallel/runtime/network.hpp"

namespace cementite {
namespace {

constexpr std::size_t largest_piece = std::size_t{1} << 30;  // in bytes: MPI counts in int

void check(int status, const char* what) {
  if (status == MPI_SUCCESS) return;
  char message[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, message, &length);
  throw MpiError(detail::text("MPI failed to ", what, ": ", message));
}

void require_running() {
  if (!detail::mpi_has_ended()) return;
  throw MpiError("the program has ended MPI; call MPI_Finalize after the last use of Cementite");
}

// Splits `size` entries into pieces whose count fits in an int, and calls `action(first, count)` on
// each.
template <class Action>
void in_pieces(std::size_t size, std::size_t entry_bytes, const Action& action) {
  const std::size_t piece = largest_piece / entry_bytes;
  for (std::size_t first = 0; first < size; first += piece) {
    action(first, static_cast<int>(std::min(piece, size - first)));
  }
}

// Sets an environment variable for the current scope, unless it is already set.
class DefaultSetting {
 public:
  DefaultSetting(const char* name, const char* value)
      : name_(std::getenv(name) == nullptr ? name : nullptr) {
    if (name_ != nullptr) setenv(name_, value, 0);
  }
  DefaultSetting(const DefaultSetting&) = delete;
  DefaultSetting& operator=(const DefaultSetting&) = delete;
  ~DefaultSetting() {
    if (name_ != nullptr) unsetenv(name_);
  }

 private:
  const char* name_;
};

std::set<std::string> environment_names() {
  std::set<std::string> names;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    names.emplace(setting.substr(0, setting.find('=')));
  }
  return names;
}

bool has_launcher() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PMI_PORT",
                                        "PALS_RANKID", "SLURM_STEP_NUM_TASKS"},
                             [](const char* variable) { return std::getenv(variable) != nullptr; });
}

bool started_here = false;
const Communicator* launched_ranks = nullptr;  // never freed, since end_mpi uses it at exit

// The exit handler. MPI_Finalize waits for all ranks, and would deadlock if some still wait for
// this rank's messages. So a rank that fails, or is still waited for, aborts the job instead.
void end_mpi(int exit_status, void*) {
  if (detail::mpi_has_ended()) return;
  if (exit_status != 0) return detail::abort_ranks(exit_status);
  try {
    if (launched_ranks != nullptr) detail::finish_together(*launched_ranks);
  } catch (const Error& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    detail::abort_ranks(1);
  }
  MPI_Finalize();
}

// Aborts the job on a fatal signal. Only Slurm needs this: other launchers end the job when a rank
// crashes, and report the crash themselves.
void abort_on_crashes() {
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_flags = SA_RESETHAND;
    action.sa_handler = [](int number) {
      psignal(number, "error: a rank has crashed");
      detail::abort_ranks(128 + number);
    };
    sigaction(signal, &action, nullptr);
  }
}

// Asks MPI and its environment variables. Trying a device pointer could crash, so an MPI that gives
// no answer counts as not GPU-aware.
bool mpi_is_gpu_aware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#elif defined(OPEN_MPI)
  return false;
#else
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000
  if (MPIX_Query_cuda_support() == 1) return true;
#endif
  return std::ranges::any_of(std::array{"MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA"},
                             [](const char* variable) {
                               const char* value = std::getenv(variable);
                               return value != nullptr && std::string_view(value) == "1";
                             });
#endif
}

class MpiRequests final : public detail::Requests {
 public:
  MpiRequests(MPI_Comm comm, int tag) : comm_(comm), tag_(tag) {}
  MpiRequests(const MpiRequests&) = delete;
  MpiRequests& operator=(const MpiRequests&) = delete;

  // Requests remain open only after an exception. The matching calls may never be made, so the
  // requests are cancelled and not waited for.
  ~MpiRequests() override {
    if (open_.empty() || detail::mpi_has_ended()) return;
    for (MPI_Request& request : open_) {
      if (request == MPI_REQUEST_NULL) continue;
      MPI_Cancel(&request);
      MPI_Request_free(&request);
    }
  }

  void receive(int from, void* data, std::size_t bytes) override {
    require_running();
    in_pieces(bytes, 1, [&](std::size_t first, int count) {
      check(MPI_Irecv(static_cast<char*>(data) + first, count, MPI_BYTE, from, tag_, comm_,
                      &open_.emplace_back(MPI_REQUEST_NULL)),
            "receive");
    });
  }

  void send(int to, const void* data, std::size_t bytes) override {
    require_running();
    in_pieces(bytes, 1, [&](std::size_t first, int count) {
      check(MPI_Isend(static_cast<const char*>(data) + first, count, MPI_BYTE, to, tag_, comm_,
                      &open_.emplace_back(MPI_REQUEST_NULL)),
            "send");
    });
  }

  void wait() override {
    require_running();
    check(MPI_Waitall(static_cast<int>(open_.size()), open_.data(), MPI_STATUSES_IGNORE),
          "deliver messages (do all ranks exchange the same type and width?)");
    open_.clear();
  }

 private:
  MPI_Comm comm_;
  int tag_;
  std::vector<MPI_Request> open_;
};

// Holds two duplicates of the program's communicator, which keep our messages apart from the
// program's: `comm_` for data, and `failures_` for notices. The duplicates of MPI_COMM_WORLD are
// left for MPI_Finalize to free.
class MpiNetwork final : public detail::Network {
 public:
  explicit MpiNetwork(MPI_Comm original) {
    world = original == MPI_COMM_WORLD;
    MPI_Comm_rank(original, &rank);
    MPI_Comm_size(original, &size);
    for (MPI_Comm* copy : {&comm_, &failures_}) {
      check(MPI_Comm_dup(original, copy), "copy its communicator");
      MPI_Comm_set_errhandler(*copy, MPI_ERRORS_RETURN);
    }
    MPI_Comm shared = MPI_COMM_NULL;
    check(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &shared),
          "find the ranks of this node");
    MPI_Comm_rank(shared, &local_rank);
    node = rank;
    MPI_Bcast(&node, 1, MPI_INT, 0, shared);
    MPI_Comm_free(&shared);
    gpu_aware = mpi_is_gpu_aware();
  }

  MpiNetwork(const MpiNetwork&) = delete;
  MpiNetwork& operator=(const MpiNetwork&) = delete;

  ~MpiNetwork() override {
    if (world || detail::mpi_has_ended()) return;
    for (MPI_Comm* copy : {&comm_, &failures_}) MPI_Comm_free(copy);
  }

  [[nodiscard]] MPI_Comm comm() const {
    require_running();
    return comm_;
  }

  [[nodiscard]] std::unique_ptr<detail::Requests> requests(int tag) const override {
    return std::make_unique<MpiRequests>(comm(), tag);
  }

  void all_gather(std::span<const std::byte> own, void* all) const override {
    const auto count = static_cast<int>(own.size());
    collective("gather", [&] {
      return MPI_Allgather(own.data(), count, MPI_BYTE, all, count, MPI_BYTE, comm_);
    });
  }

  void broadcast(int root, std::span<std::byte> bytes) const override {
    in_pieces(bytes.size(), 1, [&](std::size_t first, int count) {
      collective("broadcast",
                 [&] { return MPI_Bcast(&bytes[first], count, MPI_BYTE, root, comm_); });
    });
  }

  void sum_to_root(std::span<double> values) const override {
    in_pieces(values.size(), sizeof(double), [&](std::size_t first, int count) {
      double* data = &values[first];
      collective("sum", [&] {
        return MPI_Reduce(rank == 0 ? MPI_IN_PLACE : data, rank == 0 ? data : nullptr, count,
                          MPI_DOUBLE, MPI_SUM, 0, comm_);
      });
    });
  }

  [[nodiscard]] std::vector<GlobalIndex> all_to_all(
      const std::vector<GlobalIndex>& values) const override {
    std::vector<GlobalIndex> received(values.size());
    collective("exchange counts", [&] {
      return MPI_Alltoall(values.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, comm_);
    });
    return received;
  }

  // The other ranks may be anywhere in the program, so the election uses timeouts and never blocks.
  // A rank that has received no failure notice sends its own to all ranks. It becomes the reporter
  // unless a lower rank sends a notice at about the same time.
  [[nodiscard]] bool elect_reporter() const {
    using namespace std::chrono_literals;
    if (poll_failures(10ms) == size) {
      for (int other = 0; other < size; ++other) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (other == rank) continue;
        MPI_Isend(nullptr, 0, MPI_BYTE, other, failed, failures_, &request);
        MPI_Request_free(&request);
      }
      if (poll_failures(500ms) > rank) return true;
    }
    (void)poll_failures(5s);  // an earlier exit could make the launcher kill the reporter
    return false;
  }

  // A non-blocking barrier that watches for ranks which still wait for this one: a notice that a
  // rank has entered a collective call, or a data message that nothing receives.
  void finish() const {
    using namespace std::chrono_literals;
    MPI_Request barrier = MPI_REQUEST_NULL;
    check(MPI_Ibarrier(failures_, &barrier), "finish");
    // A data message may be left over from an exchange that an exception interrupted, so it counts
    // as an error only if the barrier is still incomplete after 5 s.
    auto polls_left = 5s / 100us;
    for (int done = 0; done == 0; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE)) {
      int found = 0;
      MPI_Status status;
      MPI_Iprobe(MPI_ANY_SOURCE, entered, failures_, &found, &status);
      if (found == 0) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &found, &status);
        if (found != 0 && --polls_left > 0) found = 0;
      }
      if (found != 0) {
        throw Error(detail::text("rank ", rank, " has finished, but rank ", status.MPI_SOURCE,
                                 " waits for it; make the same calls of the library on all ranks"));
      }
      std::this_thread::sleep_for(100us);
    }
    check(MPI_Barrier(failures_), "finish");  // no rank goes on while another still probes
  }

 private:
  enum Notice : int { failed, entered };

  // Wraps a collective call so that finish() can detect a mismatch. A rank cannot see that others
  // wait in a collective call which it never makes. So each rank sends a notice to the next rank in
  // a ring as it enters the call. The notice is received after the call, by when it has arrived.
  template <class Call>
  void collective(const char* what, const Call& call) const {
    require_running();
    MPI_Request notice = MPI_REQUEST_NULL;
    check(MPI_Isend(nullptr, 0, MPI_BYTE, (rank + 1) % size, entered, failures_, &notice), what);
    check(call(), what);
    check(MPI_Recv(nullptr, 0, MPI_BYTE, (rank + size - 1) % size, entered, failures_,
                   MPI_STATUS_IGNORE),
          what);
    check(MPI_Wait(&notice, MPI_STATUS_IGNORE), what);
  }

  // Polls for `time`, and returns the lowest rank that sent a failure notice, or `size` if none
  // did.
  [[nodiscard]] int poll_failures(std::chrono::milliseconds time) const {
    int lowest = size;
    for (auto left = time.count(); left > 0;) {
      int found = 0;
      MPI_Status status;
      MPI_Iprobe(MPI_ANY_SOURCE, failed, failures_, &found, &status);
      if (found != 0) {
        MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, failed, failures_, MPI_STATUS_IGNORE);
        lowest = std::min(lowest, status.MPI_SOURCE);
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        --left;
      }
    }
    return lowest;
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Comm failures_ = MPI_COMM_NULL;
};

Communicator ranks_of(MPI_Comm comm) {
  int size = 1;
  MPI_Comm_size(comm, &size);
  return size == 1 ? Communicator() : Communicator(std::make_shared<MpiNetwork>(comm));
}

int delete_cached_ranks(MPI_Comm, int, void* ranks, void*) {
  delete static_cast<Communicator*>(ranks);
  return MPI_SUCCESS;
}

}  // namespace

bool detail::mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void detail::start_mpi() {
  require_running();
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) return;
  // Open MPI would catch signals, and without mpirun start a daemon, for which it wants ssh.
  const DefaultSetting no_handlers("OMPI_MCA_opal_signal", "");
  const DefaultSetting no_daemon("OMPI_MCA_ess_singleton_isolated", "1");
  // A process alone needs no network, and probing for one takes most of the time to start.
  const bool alone = !has_launcher();
  std::optional<DefaultSetting> no_network;
  if (alone) no_network.emplace("OMPI_MCA_pml", "ob1");
  const std::set<std::string> names = environment_names();
  int provided = 0;  // logical devices call MUMPS from their own threads, one at a time
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "start");
  started_here = true;
  // What Open MPI adds to the environment of a process alone would break any mpirun that it starts.
  for (const std::string& name : environment_names()) {
    if (alone && !names.contains(name)) unsetenv(name.c_str());
  }
  on_exit(end_mpi, nullptr);
  if (std::getenv("SLURM_STEP_NUM_TASKS") != nullptr) abort_on_crashes();
}

std::string detail::objection_to_mpi_here() {
  if (mpi_has_ended()) return "the program has ended MPI; call MPI_Finalize after the last solve";
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) {
    // Under a launcher, MPI waits for the other processes as it starts, and aborts if the launcher
    // belongs to another MPI.
    const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
    if (!has_launcher() || (size != nullptr && std::string_view(size) == "1")) return {};
    return "MPI has not started under this launcher; call Communicator::world() first, or run the "
           "program without the launcher";
  }
  int level = 0;
  int is_main = 0;
  MPI_Query_thread(&level);
  MPI_Is_thread_main(&is_main);
  if (is_main != 0 || level >= MPI_THREAD_SERIALIZED) return {};
  return "this thread may not call MPI; start MPI with MPI_THREAD_SERIALIZED";
}

void detail::abort_ranks(int status) {
  if (!started_here || mpi_has_ended()) return;
  int size = 1;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size == 1) return;
  std::fflush(nullptr);
  MPI_Abort(MPI_COMM_WORLD, status);
}

void detail::finish_together(const Communicator& ranks) {
  const auto* network = dynamic_cast<const MpiNetwork*>(ranks.network());
  if (network != nullptr && !mpi_has_ended()) network->finish();
}

const char* detail::slurm_mpi_type() {
#if defined(OPEN_MPI)
  return "pmix";
#elif defined(CRAY_MPICH_VERSION)
  return "cray_shasta";
#else
  return "pmi2";
#endif
}

Communicator Communicator::world() {
  const int launched = detail::least_launched_ranks();  // before MPI adds to the environment
  detail::start_mpi();
  static const Communicator& all = *(launched_ranks = new Communicator(ranks_of(MPI_COMM_WORLD)));
  if (all.size() > 1 || launched == 1) return all;
  throw InputError(detail::text(
      "the launcher has started ", launched,
      " processes, but to MPI each is alone, and would solve the whole problem; start them with "
      "the "
      "mpirun of the MPI that this program was built with, or with srun --mpi=",
      detail::slurm_mpi_type(), "; if they are separate runs, set CEMENTITE_INDEPENDENT=1"));
}

// The result is cached as an attribute of `comm`, so that each communicator is duplicated only
// once.
Communicator from_mpi(MPI_Comm comm) {
  require_running();
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) throw MpiError("MPI has not started; call MPI_Init first");
  if (comm == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  if (comm == MPI_COMM_WORLD) return Communicator::world();
  static int key = MPI_KEYVAL_INVALID;
  if (key == MPI_KEYVAL_INVALID) {
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_cached_ranks, &key, nullptr),
          "make a key");
  }
  void* kept = nullptr;
  int found = 0;
  check(MPI_Comm_get_attr(comm, key, static_cast<void*>(&kept), &found), "read a communicator");
  if (found == 0) {
    kept = new Communicator(ranks_of(comm));
    check(MPI_Comm_set_attr(comm, key, kept), "mark a communicator");
  }
  return *static_cast<Communicator*>(kept);
}

Communicator Communicator::launched() {
  return detail::launcher_may_have_started_several() ? Communicator::world() : Communicator();
}

MPI_Comm detail::comm_of(const Communicator& ranks) {
  if (ranks.size() == 1) return MPI_COMM_SELF;
  if (const auto* network = dynamic_cast<const MpiNetwork*>(ranks.network()))
    return network->comm();
  throw InputError(
      "PETSc needs a process for each part; start the program with mpirun in place of a list of "
      "devices, or use another solver");
}

bool detail::elect_reporter(const Communicator& ranks) {
  const auto* network = dynamic_cast<const MpiNetwork*>(ranks.network());
  return network == nullptr || mpi_has_ended() || network->elect_reporter();
}

}  // namespace cementite
