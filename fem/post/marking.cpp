// Finds the threshold of bulk marking without sorting: the bits of non-negative doubles ascend with
// their values, so a few sums over the cells select it digit by digit.

#include "cementite/fem/post/marking.hpp"

#include <cstdint>
#include <cstring>
#include <limits>

#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite {
namespace detail {
namespace {

constexpr int bulk_key_bits = 28;
constexpr int bulk_digit_bits = 4;
constexpr int bulk_digits = 1 << bulk_digit_bits;
constexpr int last_bulk_key = (1 << bulk_key_bits) - 1;

/// Orders the cells by the leading bits of their values.
struct BulkOrder {
  const double* values;
  bool descending;

  KOKKOS_FUNCTION int operator()(Index cell) const {
    const double value = abs(values[cell]);  // -0 has its sign bit set
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    // The offset keeps round numbers away from the ends of a class, where rounding would part them.
    constexpr int dropped = 64 - bulk_key_bits;
    const auto key = static_cast<int>((bits + (std::uint64_t{1} << dropped) / 3) >> dropped);
    return descending ? last_bulk_key - key : key;
  }
};

/// Sums the values whose keys start with `prefix`, by their next digit.
struct SumByDigit {
  BulkOrder order;
  double largest;
  int prefix;
  int shift;

  KOKKOS_FUNCTION void operator()(Index cell, double* sums) const {
    const int leading = order(cell) >> shift;
    if (leading >> bulk_digit_bits != prefix) return;
    sums[leading % bulk_digits] += order.values[cell] / largest;
  }
};

/// The first key at which the running sum exceeds a fraction of the whole.
int bulk_threshold(const IndexMap& cells, BulkOrder order, double largest, double fraction) {
  int prefix = 0;
  double wanted = 0;
  for (int shift = bulk_key_bits - bulk_digit_bits; shift >= 0; shift -= bulk_digit_bits) {
    const auto sums = sums_over<bulk_digits>(cells, "Cementite::mark_bulk::sums",
                                             SumByDigit{order, largest, prefix, shift});
    if (shift + bulk_digit_bits == bulk_key_bits) {
      for (const double sum : sums) wanted += fraction * sum;
    }
    int digit = 0;
    for (; digit < bulk_digits - 1 && sums[digit] <= wanted; ++digit) wanted -= sums[digit];
    prefix = prefix * bulk_digits + digit;
  }
  return prefix;
}

double largest_indicator(const CellData<double>& squared) {
  const GridBase& grid = squared.grid();
  const IndexMap& cells = grid.cell_map();
  const double* values = squared.view().values;
  const char* label = "Cementite::mark_bulk::check";
  const double largest = max_over(
      cells, label,
      KOKKOS_LAMBDA(Index cell) { return values[cell] < 0 ? double{infinity} : values[cell]; });
  if (largest < infinity) return largest;
  const GlobalIndex bad = first_where(
      cells, label,
      KOKKOS_LAMBDA(Index cell) { return values[cell] < 0 || !is_finite(values[cell]); });
  agree_on_errors(cells.communicator(), [&] {
    if (!cells.owns(bad)) return;
    const auto cell = static_cast<Index>(bad - cells.first_owned());
    throw InputError(text("cannot mark: the squared error of ", grid.describe_cell(cell), " is ",
                          squared.to_host()[cell], "; it must be finite and not negative"));
  });
  return largest;
}

}  // namespace
}  // namespace detail

CellData<Mark> mark_bulk(const CellData<double>& squared, double refine_fraction,
                         double coarsen_fraction) {
  using namespace detail;
  for (const double fraction : {refine_fraction, coarsen_fraction}) {
    if (fraction >= 0 && fraction <= 1) continue;
    throw InputError(text("a fraction of bulk marking is ", fraction, "; give one from 0 to 1"));
  }
  const GridBase& grid = squared.grid();
  const double largest = largest_indicator(squared);
  if (refine_fraction == 1 || (refine_fraction > 0 && largest <= 0)) {
    return CellData<Mark>(grid, Mark::refine);
  }
  // On a symmetric mesh, some cells may hold exactly the fraction. Rounding must not decide then.
  constexpr double slack = 1e-7;
  const BulkOrder down{squared.view().values, true};
  const BulkOrder up{down.values, false};
  const IndexMap& cells = grid.cell_map();
  const double scale = max(largest, std::numeric_limits<double>::min());
  const int last_refined =
      refine_fraction > 0 ? bulk_threshold(cells, down, scale, refine_fraction * (1 - slack)) : -1;
  const int first_kept =
      coarsen_fraction > 0 ? bulk_threshold(cells, up, scale, coarsen_fraction * (1 + slack)) : 0;

  CellData<Mark> marks(grid, Mark::keep);
  Mark* to = marks.view().values;
  for_each(
      grid.context().space(), "Cementite::mark_bulk", grid.n_owned_cells(),
      KOKKOS_LAMBDA(Index cell) {
        if (up(cell) < first_kept) to[cell] = Mark::coarsen;
        if (down(cell) <= last_refined) to[cell] = Mark::refine;
      });
  marks.update_ghosts();
  return marks;
}

}  // namespace cementite
