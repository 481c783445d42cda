// Factorises with MUMPS, which is loaded on first use so that no program pays for it at its start.
// The numbers of controls, statistics and errors are those of MUMPS's manual, and count from 1.

#include <dlfcn.h>
#include <dmumps_c.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <mutex>

#include "cementite/core/error.hpp"
#include "cementite/core/host/memory_limit.hpp"
#include "cementite/core/host/thread_count.hpp"
#include "cementite/fem/solvers/direct/factors.hpp"
#include "cementite/fem/solvers/direct/ordering.hpp"
#include "cementite/parallel/dense/detail/engine.hpp"
#include "cementite/parallel/runtime/messages.hpp"
#include "cementite/parallel/runtime/mpi.hpp"

namespace cementite::detail {
namespace {

struct MumpsLibrary {
  decltype(&dmumps_c) entry = nullptr;
  std::string objection = {};  // why loading failed, if `entry` is null
};

const MumpsLibrary& mumps_library() {
  static const MumpsLibrary library = []() -> MumpsLibrary {
    void* handle = dlopen(CEMENTITE_MUMPS_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (void* address = handle != nullptr ? dlsym(handle, "dmumps_c") : nullptr) {
      return {reinterpret_cast<decltype(&dmumps_c)>(address)};
    }
    return {nullptr,
            text("it cannot be loaded (", dlerror(), "); install libmumps-dev, and build again")};
  }();
  return library;
}

// Instances of MUMPS share global variables, and logical devices may each have one.
std::mutex mumps_turn;

enum Job : int { end_job = -2, start_job = -1, analysis_job = 1, factor_job = 2, solve_job = 3 };

bool is_among(MUMPS_INT code, std::initializer_list<int> codes) {
  return std::ranges::find(codes, code) != codes.end();
}

class MumpsFactors final : public Factors {
 public:
  MumpsFactors() = default;
  MumpsFactors(const MumpsFactors&) = delete;
  MumpsFactors& operator=(const MumpsFactors&) = delete;

  // Ending is collective, and an exception may be unwinding this rank alone.
  ~MumpsFactors() override {
    if (ranks_.size() == 1 || std::uncaught_exceptions() == 0) end();
  }

  Factorisation factorise(const Triplets& A, double max_seconds) override {
    if (on_any_rank(A.ranks, !take_entries(A)) || !analysed_) analyse(A);
    // The limits leave the other half of the memory to the program, and to pivoting.
    if (std::isfinite(max_seconds) && share_of_memory_ > 0.5) {
      return {Factored::too_costly, std::numeric_limits<double>::infinity()};
    }
    if (seconds_ > max_seconds) return {Factored::too_costly, seconds_};
    point_at_entries();
    for (;;) {
      if (share_of_memory_ * (100 + control(14)) > 100 + first_margin) throw out_of_memory();
      const MUMPS_INT status = call(factor_job);
      // Pivoting has delayed more rows than the margin of the workspace allows for.
      if (is_among(status, {-8, -9, -17, -20}) && control(14) < 1'000'000) {
        control(14) = 2 * control(14) + 50;
        continue;
      }
      values_ = std::vector<double>();
      if (is_among(status, {-6, -10})) return {Factored::singular};
      check(status);
      return {Factored::regular};
    }
  }

  void solve(std::vector<double>& x, int count) override { substitute(x, count, false); }
  void solve_transposed(std::vector<double>& x) override { substitute(x, 1, true); }

  [[nodiscard]] std::string description() const override {
    return text(symmetric_ ? "sparse LDLT" : "sparse LU", " by MUMPS",
                ranks_.size() > 1 ? text(" on ", ranks_.size(), " ranks") : "");
  }

 private:
  static constexpr int first_margin = 30;  // percent

  MUMPS_INT& control(int number) { return id_.icntl[number - 1]; }

  void substitute(std::vector<double>& x, int count, bool transposed) {
    control(9) = transposed ? 0 : 1;
    id_.rhs = x.data();
    id_.nrhs = count;
    id_.lrhs = id_.n;
    check(call(solve_job));
  }

  // Returns the status, which is negative on all ranks after an error.
  MUMPS_INT call(Job job) noexcept {
    const std::scoped_lock turn(mumps_turn);
    id_.job = job;
    mumps_library().entry(&id_);
    return id_.infog[0];
  }

  [[nodiscard]] MemoryError out_of_memory() const {
    const std::string size = analysed_ ? text(", which need ", id_.infog[16], " MB or more") : "";
    return MemoryError(text("out of host memory for the factors of ", id_.n, " unknowns", size,
                            "; use an iterative solver or a coarser mesh, or spread the factors "
                            "over several computers with CEMENTITE_DISTRIBUTED_FACTORS=1"));
  }

  void check(MUMPS_INT status) const {
    if (status >= 0) return;
    if (is_among(status, {-5, -7, -8, -9, -11, -13, -14, -17, -19, -20})) throw out_of_memory();
    throw Error(text("MUMPS has failed with INFOG(1) = ", status, " and INFOG(2) = ", id_.infog[1],
                     "; use an iterative solver"));
  }

  void end() noexcept {
    if (started_ && !mpi_has_ended()) call(end_job);
    started_ = analysed_ = false;
  }

  // Copies the entries, of which a symmetric matrix gives its lower triangle. Stored zeros stay, so
  // that the pattern does not change with the values. Returns whether it is the one from before.
  bool take_entries(const Triplets& A) {
    std::size_t count = 0;
    const auto is_taken = [&](std::size_t k) { return !A.symmetric || A.columns[k] <= A.rows[k]; };
    for (std::size_t k = 0; k < A.values.size(); ++k) count += is_taken(k) ? 1 : 0;
    // The last entry is unused. It keeps the arrays of a rank with no rows from being null.
    bool same = symmetric_ == A.symmetric && rows_.size() == count + 1;
    symmetric_ = A.symmetric;
    rows_.resize(count + 1);
    columns_.resize(count + 1);
    values_.resize(count + 1);
    for (std::size_t k = 0, to = 0; k < A.values.size(); ++k) {
      if (!is_taken(k)) continue;
      same = same && rows_[to] == A.rows[k] + 1 && columns_[to] == A.columns[k] + 1;
      rows_[to] = A.rows[k] + 1;
      columns_[to] = A.columns[k] + 1;
      values_[to++] = A.values[k];
    }
    return same;
  }

  void point_at_entries() {
    const bool alone = ranks_.size() == 1;
    (alone ? id_.nnz : id_.nnz_loc) = std::ssize(values_) - 1;
    (alone ? id_.irn : id_.irn_loc) = rows_.data();
    (alone ? id_.jcn : id_.jcn_loc) = columns_.data();
    (alone ? id_.a : id_.a_loc) = values_.data();
  }

  void start(const Triplets& A) {
    end();
    ranks_ = A.ranks;
    id_ = {};
    id_.par = 1;
    id_.sym = symmetric_ ? 2 : 0;  // both with pivoting
    id_.comm_fortran = MPI_Comm_c2f(comm_of(ranks_));
    check(call(start_job));
    started_ = true;
    id_.n = A.n;
    control(1) = control(2) = control(3) = control(4) = 0;  // no output
    control(6) = control(8) = 0;  // no matching, which would tie the analysis to values, or scaling
    control(12) = 1;
    control(14) = first_margin;
    control(18) = ranks_.size() == 1 ? 0 : 3;
    control(28) = 1;  // the analysis runs on rank 0
  }

  void order(const Triplets& A, bool dissect) {
    std::vector<Index> positions;
    if (dissect && ranks_.size() == 1) {
      positions = nested_dissection(A.n, A.rows, A.columns);
    } else if (dissect) {
      const auto rows = gather_to_root(ranks_, A.rows);
      const auto columns = gather_to_root(ranks_, A.columns);
      agree_on_errors(ranks_, [&] {
        if (ranks_.rank() == 0) positions = nested_dissection(A.n, rows, columns);
      });
    }
    positions_.assign(positions.begin(), positions.end());
    for (MUMPS_INT& position : positions_) ++position;
    id_.perm_in = positions_.empty() ? nullptr : positions_.data();
    control(7) = on_any_rank(ranks_, !positions_.empty()) ? 1 : 2;  // otherwise minimum fill
  }

  void analyse(const Triplets& A) {
    const auto analyse_in_order = [&](bool dissect) {
      start(A);
      order(A, dissect);
      point_at_entries();
      check(call(analysis_job));
    };
    // Rows this short are usually those of a scalar field in 2D, where METIS takes longer than the
    // factorisation. It is then called only if the order of minimum fill proves poor.
    const auto n_entries = static_cast<double>(A.ranks.sum(std::ssize(A.values)));
    const bool has_short_rows = n_entries < 10.0 * A.n;
    analyse_in_order(!has_short_rows);
    if (has_short_rows && id_.rinfog[0] > 2e4 * n_entries) analyse_in_order(true);
    analysed_ = true;

    // Only the dense products run on threads. A negative count of entries is in millions.
    const double entries = id_.infog[19] < 0 ? -1e6 * id_.infog[19] : id_.infog[19];
    const double threads = ranks_.min(std::pow(host_threads(), 0.7));
    seconds_ = (2e-8 * entries + id_.rinfog[0] / (3e10 * threads)) / ranks_.size();

    const GlobalIndex node = ranks_.size() > 1 ? ranks_.network()->node : 0;
    const std::vector<GlobalIndex> nodes = ranks_.all_gather(node);
    const std::vector<GlobalIndex> megabytes = ranks_.all_gather(id_.info[14]);
    double bytes = 0;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      if (nodes[rank] == node) bytes += 1e6 * static_cast<double>(megabytes[rank]);
    }
    share_of_memory_ = ranks_.max(bytes / host_memory_limit());
  }

  DMUMPS_STRUC_C id_{};
  Communicator ranks_;
  bool started_ = false;
  bool analysed_ = false;
  bool symmetric_ = false;
  std::vector<MUMPS_INT> rows_, columns_, positions_;  // count from 1
  std::vector<double> values_;
  double seconds_ = 0;          // nominal, of a factorisation and a few solves
  double share_of_memory_ = 0;  // that the factors take on the fullest node
};

}  // namespace

std::string objection_to_mumps() {
  if (mumps_library().entry == nullptr) return mumps_library().objection;
  const std::scoped_lock turn(mumps_turn);
  return objection_to_mpi_here();
}

std::unique_ptr<Factors> make_mumps_factors(int ranks_on_node) {
  const std::scoped_lock turn(mumps_turn);
  start_mpi();
  share_blas_threads(ranks_on_node);
  return std::make_unique<MumpsFactors>();
}

}  // namespace cementite::detail
