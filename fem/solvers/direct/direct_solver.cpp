// Decides which library factorises and on which ranks, and moves matrices and vectors there.

#include "cementite/fem/solvers/direct/direct_solver.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// Up to this size and nominal time, Eigen ends before MPI would have started for MUMPS.
constexpr GlobalIndex few_entries = 300'000;
constexpr double brief_seconds = 0.1;

// Eigen is given no longer than this, since MUMPS would take a small fraction of it.
constexpr double most_seconds_of_eigen = 1000;

Triplets to_triplets(const Communicator& ranks, HostRows<double> rows) {
  const GlobalIndex n_owned = std::ssize(rows.offsets) - 1;
  const GlobalIndex n = ranks.sum(n_owned);
  if (!std::in_range<Index>(n)) {
    throw InputError(text("the direct solver cannot take ", n, " unknowns; use an iterative one"));
  }
  const GlobalIndex first = ranks.sum_below(n_owned);
  Triplets A{ranks, static_cast<Index>(n)};
  A.columns.assign(rows.columns.begin(), rows.columns.end());
  rows.columns = std::vector<GlobalIndex>();
  A.values = std::move(rows.values);
  A.rows.reserve(A.values.size());
  for (GlobalIndex row = 0; row < n_owned; ++row) {
    A.rows.resize(rows.offsets[row + 1], static_cast<Index>(first + row));
  }
  return A;
}

// On several ranks, MUMPS adds contributions in the order in which they arrive, so the last bits
// vary from run to run. It therefore works there only on request.
bool should_distribute(const Triplets& A) {
  if (A.ranks.size() == 1 || A.ranks.network()->threads) return false;
  const char* setting = std::getenv("CEMENTITE_DISTRIBUTED_FACTORS");
  return on_any_rank(A.ranks, setting != nullptr && std::string_view(setting) == "1") &&
         A.ranks.sum(std::ssize(A.values)) > few_entries &&
         !on_any_rank(A.ranks, !objection_to_mumps().empty());
}

int count_ranks_on_node(const Communicator& ranks) {
  if (ranks.size() == 1 || ranks.network()->threads) return 1;
  const GlobalIndex node = ranks.network()->node;
  return static_cast<int>(std::ranges::count(ranks.all_gather(node), node));
}

}  // namespace

Factorisation DirectSolver::run_library(const Triplets& A, double max_seconds, int ranks_on_node) {
  if (!by_mumps_ && A.ranks.size() == 1) {
    if (!factors_) factors_ = make_eigen_factors();
    if (std::ssize(A.values) <= few_entries) {
      const Factorisation brief = factors_->factorise(A, brief_seconds);
      if (brief.outcome != Factored::too_costly) return brief;
    }
    if (const std::string why = objection_to_mumps(); !why.empty()) {
      const Factorisation slow =
          factors_->factorise(A, std::min(max_seconds, most_seconds_of_eigen));
      if (slow.outcome != Factored::too_costly) return slow;
      objection_ = text("a factorisation of these ", A.n, " unknowns needs MUMPS, but ", why);
      if (std::isinf(max_seconds)) throw InputError(objection_);
      return slow;
    }
  }
  if (!by_mumps_) factors_ = make_mumps_factors(ranks_on_node);
  by_mumps_ = true;
  const Factorisation result = factors_->factorise(A, max_seconds);
  if (result.outcome == Factored::too_costly) {
    objection_ =
        std::isinf(result.seconds)
            ? "the direct solver would need more than half of the memory"
            : text("the direct solver would take about ", std::llround(result.seconds), " s");
  }
  return result;
}

// Runs on the ranks of A.
Factorisation DirectSolver::factorise_here(Triplets& A, std::vector<std::vector<double>> null_space,
                                           double epsilon, double max_seconds, int ranks_on_node) {
  pin_null_space(A, std::move(null_space));
  scales_ = equilibrate(A, epsilon);
  const Factorisation result = run_library(A, max_seconds, ranks_on_node);
  description_ = factors_->description();
  const auto invert = [&](std::vector<double>& x) { factors_->solve(x, 1); };
  if (result.outcome != Factored::regular || !is_singular(A, invert, epsilon)) return result;
  return {Factored::singular};
}

Factored DirectSolver::factorise(HostRows<double> rows, std::vector<std::vector<double>> null_space,
                                 double epsilon, double max_seconds) {
  Triplets A = to_triplets(ranks_, std::move(rows));
  const int ranks_on_node = count_ranks_on_node(ranks_);
  for (auto& vector : null_space) vector = gather_to_all(ranks_, std::move(vector));
  if (!distributed_) distributed_ = should_distribute(A);
  objection_.clear();
  Factorisation result;
  try {
    if (*distributed_) {
      result = factorise_here(A, std::move(null_space), epsilon, max_seconds, ranks_on_node);
    } else {
      A = {Communicator(), A.n, gather_to_root(ranks_, std::move(A.rows)),
           gather_to_root(ranks_, std::move(A.columns)),
           gather_to_root(ranks_, std::move(A.values))};
      agree_on_errors(ranks_, [&] {
        if (ranks_.rank() > 0) return;
        try {
          result = factorise_here(A, std::move(null_space), epsilon, max_seconds, ranks_on_node);
        } catch (const std::bad_alloc&) {
          throw MemoryError(text("out of host memory for the factors of ", A.n,
                                 " unknowns; use an iterative solver, or a coarser mesh"));
        }
      });
    }
  } catch (const MemoryError& error) {
    factors_.reset();
    by_mumps_ = false;
    if (std::isinf(max_seconds)) throw;
    result = {Factored::too_costly, std::numeric_limits<double>::infinity()};
    objection_ = error.what();
  }
  result = broadcast_from_root(ranks_, std::vector{result})[0];
  description_ = broadcast_from_root(ranks_, description_);
  objection_ = broadcast_from_root(ranks_, objection_);
  least_seconds_ = result.seconds;
  return result.outcome;
}

std::vector<double> DirectSolver::solve(const std::vector<double>& rhs, int count) {
  return substitute(rhs, count, false);
}

std::vector<double> DirectSolver::solve_transposed(const std::vector<double>& rhs) {
  return substitute(rhs, 1, true);
}

std::vector<double> DirectSolver::substitute(const std::vector<double>& rhs, int count,
                                             bool transposed) {
  const auto& before = transposed ? scales_.columns : scales_.rows;
  const auto& after = transposed ? scales_.rows : scales_.columns;
  std::vector<std::vector<double>> shares(ranks_.size());
  shares[0] = rhs;
  shares = exchange_lists(ranks_, std::move(shares));  // all are empty except on rank 0
  std::vector<double> x(ranks_.rank() == 0 ? scales_.rows.size() * count : 0);
  // Calls `visit(entry of a share, its entry of x, row)`.
  const auto pair_up = [&](const auto& visit) {
    for (std::size_t j = 0, at = 0; std::cmp_less(j, count); ++j) {
      std::size_t row = 0;
      for (std::vector<double>& share : shares) {
        const std::size_t size = share.size() / count;
        for (std::size_t i = 0; i < size; ++i) visit(share[j * size + i], x[at++], row++);
      }
    }
  };
  pair_up([&](double own, double& all, std::size_t row) { all = own * before[row]; });
  const auto invert = [&] {
    transposed ? factors_->solve_transposed(x) : factors_->solve(x, count);
  };
  if (*distributed_) {
    invert();
  } else {
    agree_on_errors(ranks_, [&] {
      if (ranks_.rank() == 0) invert();
    });
  }
  pair_up([&](double& own, double all, std::size_t row) { own = all * after[row]; });
  return std::move(exchange_lists(ranks_, std::move(shares))[0]);
}

}  // namespace cementite::detail
