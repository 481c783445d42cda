#include "cementite/parallel/detail/mpi.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/parallel/detail/messages.hpp"

namespace cementite {
namespace {

constexpr std::size_t largest_piece = std::size_t{1} << 30;  // in bytes: MPI counts in int

void check(int status, const char* what) {
  if (status == MPI_SUCCESS) return;
  char message[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, message, &length);
  throw Error(detail::text("MPI failed to ", what, ": ", message));
}

void require_running() {
  if (!detail::mpi_has_ended()) return;
  throw Error("the program has ended MPI; call MPI_Finalize after the last use of Cementite");
}

MPI_Comm comm_of(const Communicator& ranks) {
  require_running();
  return ranks.handle()->comm;
}

// Calls `action(first, count)` for runs of entries that MPI can count.
template <class Action>
void in_pieces(std::size_t size, std::size_t entry_bytes, const Action& action) {
  const std::size_t piece = largest_piece / entry_bytes;
  for (std::size_t first = 0; first < size; first += piece) {
    action(first, static_cast<int>(std::min(piece, size - first)));
  }
}

// A default for an environment variable, which ends with the scope.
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

// MPI_Finalize waits for all ranks, which may be waiting for this one's messages. So a rank that
// fails just leaves, and the launcher ends the rest.
void end_mpi(int exit_status, void*) {
  if (exit_status == 0 && !detail::mpi_has_ended()) MPI_Finalize();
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
  int provided = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "start");
  on_exit(end_mpi, nullptr);
}

Communicator Communicator::world() {
  detail::start_mpi();
  static const Communicator all = [] {
    Communicator made;
    MPI_Comm_rank(MPI_COMM_WORLD, &made.rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &made.size_);
    if (made.size_ == 1) return made;
    // A copy keeps our messages apart from the program's. It goes when MPI ends.
    Handle handle{};
    check(MPI_Comm_dup(MPI_COMM_WORLD, &handle.comm), "copy its communicator");
    MPI_Comm_set_errhandler(handle.comm, MPI_ERRORS_RETURN);
    made.handle_ = std::make_shared<Handle>(handle);
    return made;
  }();
  return all;
}

namespace detail {

void all_gather_bytes(const Communicator& ranks, std::span<const std::byte> own, void* all) {
  const auto size = static_cast<int>(own.size());
  check(MPI_Allgather(own.data(), size, MPI_BYTE, all, size, MPI_BYTE, comm_of(ranks)), "gather");
}

void broadcast_bytes(const Communicator& ranks, int root, std::span<std::byte> bytes) {
  in_pieces(bytes.size(), 1, [&](std::size_t first, int count) {
    check(MPI_Bcast(&bytes[first], count, MPI_BYTE, root, comm_of(ranks)), "broadcast");
  });
}

void sum_to_first(const Communicator& ranks, std::span<double> values) {
  const bool root = ranks.rank() == 0;
  in_pieces(values.size(), sizeof(double), [&](std::size_t first, int count) {
    double* data = &values[first];
    check(MPI_Reduce(root ? MPI_IN_PLACE : data, root ? data : nullptr, count, MPI_DOUBLE, MPI_SUM,
                     0, comm_of(ranks)),
          "sum");
  });
}

std::vector<Index> all_to_all(const Communicator& ranks, const std::vector<Index>& values) {
  std::vector<Index> received(values.size());
  check(
      MPI_Alltoall(values.data(), 1, MPI_INT32_T, received.data(), 1, MPI_INT32_T, comm_of(ranks)),
      "exchange counts");
  return received;
}

struct Messages::Requests {
  std::vector<MPI_Request> open;

  int wait() {
    const int status = MPI_Waitall(static_cast<int>(open.size()), open.data(), MPI_STATUSES_IGNORE);
    open.clear();
    return status;
  }
};

Messages::Messages(Communicator ranks)
    : ranks_(std::move(ranks)), requests_(std::make_unique<Requests>()) {}

Messages::~Messages() {
  if (!requests_->open.empty() && !mpi_has_ended()) requests_->wait();
}

void Messages::receive(int from, void* data, std::size_t bytes) {
  in_pieces(bytes, 1, [&](std::size_t first, int count) {
    check(MPI_Irecv(static_cast<char*>(data) + first, count, MPI_BYTE, from, 0, comm_of(ranks_),
                    &requests_->open.emplace_back(MPI_REQUEST_NULL)),
          "receive");
  });
}

void Messages::send(int to, const void* data, std::size_t bytes) {
  in_pieces(bytes, 1, [&](std::size_t first, int count) {
    check(MPI_Isend(static_cast<const char*>(data) + first, count, MPI_BYTE, to, 0, comm_of(ranks_),
                    &requests_->open.emplace_back(MPI_REQUEST_NULL)),
          "send");
  });
}

void Messages::wait() {
  require_running();
  check(requests_->wait(), "deliver messages (do all ranks exchange the same type and width?)");
}

}  // namespace detail
}  // namespace cementite
