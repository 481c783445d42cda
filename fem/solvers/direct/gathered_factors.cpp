// Gathers matrices and right-hand sides on rank 0, and scatters the solutions.

#include "cementite/fem/solvers/direct/gathered_factors.hpp"

#include <numeric>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {

Factored GatheredFactors::factorise(HostRows<double> rows,
                                    std::vector<std::vector<double>> null_space, double epsilon,
                                    double max_work) {
  if (const GlobalIndex n = ranks_.sum(std::ssize(rows.offsets) - 1); !std::in_range<Index>(n)) {
    throw InputError(text("the direct solver cannot take ", n, " unknowns; use an iterative one"));
  }
  // Row lengths can be concatenated across ranks, so convert the offsets to lengths and back.
  std::vector<GlobalIndex> offsets = std::move(rows.offsets);
  std::adjacent_difference(offsets.begin(), offsets.end(), offsets.begin());
  if (ranks_.rank() > 0) offsets.erase(offsets.begin());
  offsets = gather_to_root(ranks_, std::move(offsets));
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  const auto columns =
      gather_to_root(ranks_, std::vector<Index>(rows.columns.begin(), rows.columns.end()));
  const auto values = gather_to_root(ranks_, std::move(rows.values));
  for (auto& vector : null_space) vector = gather_to_root(ranks_, std::move(vector));
  Factored outcome = Factored::regular;
  agree_on_errors(ranks_, [&] {
    if (ranks_.rank() > 0) return;
    outcome =
        factors_.factorise(offsets, columns, values, std::move(null_space), epsilon, max_work);
  });
  return static_cast<Factored>(ranks_.sum(static_cast<GlobalIndex>(outcome)));
}

std::vector<double> GatheredFactors::solve(std::vector<double> rhs) const {
  const std::vector<GlobalIndex> sizes = ranks_.all_gather(std::ssize(rhs));
  rhs = gather_to_root(ranks_, std::move(rhs));
  std::vector<std::vector<double>> shares(ranks_.size());
  if (ranks_.rank() == 0) {
    const std::vector<double> solution = factors_.solve(rhs);
    auto next = solution.begin();
    for (int rank = 0; rank < ranks_.size(); next += sizes[rank++]) {
      shares[rank].assign(next, next + sizes[rank]);
    }
  }
  return exchange_lists(ranks_, std::move(shares))[0];
}

std::string GatheredFactors::description() const {
  return broadcast_from_root(ranks_, factors_.description());
}

}  // namespace cementite::detail
