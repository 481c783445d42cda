// Converts between host CSR with global column numbers and the device's block CSR with local ones.

#include "cementite/fem/linalg/matrix_from_rows.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::text;

template <class T>
void check_shape(const HostRows<T>& rows, int block_size) {
  const auto& offsets = rows.offsets;
  if (offsets.empty() || offsets.front() != 0 || !std::is_sorted(offsets.begin(), offsets.end())) {
    throw InputError("the offsets of a matrix's rows must start with 0, and never fall");
  }
  if (offsets.back() != std::ssize(rows.columns) || offsets.back() != std::ssize(rows.values)) {
    throw InputError(text("the offsets of a matrix's rows end with ", offsets.back(),
                          ", but there are ", rows.columns.size(), " columns and ",
                          rows.values.size(), " values; give one of each for every entry"));
  }
  const Index n = detail::checked_index(std::ssize(offsets) - 1, "rows");
  if (block_size < 1 || n % block_size != 0) {
    throw InputError(text("a part of ", n, " rows cannot be stored in blocks of ", block_size,
                          "; give whole blocks of 1 or more"));
  }
}

// One part's rows in the device's layout: block CSR with local column numbers, in which the ghost
// columns come after the owned ones.
template <class T>
class LocalBlocks {
 public:
  LocalBlocks(const HostRows<T>& rows, int block_size, GlobalIndex first, GlobalIndex n_global)
      : b_(block_size), first_(first), n_(std::ssize(rows.offsets) - 1) {
    find_ghosts(rows, n_global);
    find_pattern(rows);
    add_values(rows);
  }

  std::vector<GlobalIndex> ghosts;  // global column numbers, ascending, in whole blocks
  std::vector<GlobalIndex> offsets = {0};
  std::vector<Index> columns;
  std::vector<T> values;

 private:
  [[nodiscard]] bool owns(GlobalIndex column) const {
    return column >= first_ && column < first_ + n_;
  }

  [[nodiscard]] Index local(GlobalIndex column) const {
    if (owns(column)) return static_cast<Index>(column - first_);
    const auto ghost = std::lower_bound(ghosts.begin(), ghosts.end(), column);
    return static_cast<Index>(n_ + (ghost - ghosts.begin()));
  }

  void find_ghosts(const HostRows<T>& rows, GlobalIndex n_global) {
    std::vector<GlobalIndex> blocks;
    for (GlobalIndex row = 0; row < n_; ++row) {
      for (GlobalIndex at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
        const GlobalIndex column = rows.columns[at];
        if (column < 0 || column >= n_global) {
          throw InputError(text("row ", first_ + row, " names column ", column, ", but the matrix ",
                                "is square with ", n_global, " rows; count columns from 0"));
        }
        if (!owns(column)) blocks.push_back(column / b_);
      }
    }
    std::sort(blocks.begin(), blocks.end());
    blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
    detail::checked_index(n_ + std::ssize(blocks) * b_, "rows and ghosts");
    for (const GlobalIndex block : blocks) {
      for (int c = 0; c < b_; ++c) ghosts.push_back(block * b_ + c);
    }
  }

  void find_pattern(const HostRows<T>& rows) {
    std::vector<Index> block_columns;
    for (GlobalIndex row = 0; row < n_; row += b_) {
      block_columns.clear();
      for (GlobalIndex at = rows.offsets[row]; at < rows.offsets[row + b_]; ++at) {
        block_columns.push_back(local(rows.columns[at]) / b_);
      }
      std::sort(block_columns.begin(), block_columns.end());
      columns.insert(columns.end(), block_columns.begin(),
                     std::unique(block_columns.begin(), block_columns.end()));
      offsets.push_back(std::ssize(columns));
    }
  }

  void add_values(const HostRows<T>& rows) {
    values.resize(columns.size() * b_ * b_);
    std::vector<bool> given(values.size());  // assign first, since 0 + -0 would lose the sign
    for (GlobalIndex row = 0; row < n_; ++row) {
      for (GlobalIndex at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
        const Index column = local(rows.columns[at]);
        const GlobalIndex block = detail::lower_bound(columns.data(), offsets[row / b_],
                                                      offsets[row / b_ + 1], column / b_);
        const GlobalIndex to = (block * b_ + row % b_) * b_ + column % b_;
        values[to] = given[to] ? values[to] + rows.values[at] : rows.values[at];
        given[to] = true;
      }
    }
  }

  int b_;
  GlobalIndex first_;
  GlobalIndex n_;
};

template <class T>
CsrMatrix<T> upload(std::shared_ptr<const IndexMap> map, const LocalBlocks<T>& blocks,
                    int block_size) {
  const ExecutionSpace& space = map->context().space();
  auto pattern = std::make_shared<SparsityPattern>();
  pattern->map = std::move(map);
  pattern->block_size = block_size;
  pattern->columns = detail::to_device(space, "Cementite::Sparsity::columns", blocks.columns);
  const char* label = "Cementite::Sparsity::offsets";
  if (std::in_range<Index>(blocks.values.size())) {
    pattern->narrow_offsets = detail::to_device(
        space, label, std::vector<Index>(blocks.offsets.begin(), blocks.offsets.end()));
  } else {
    pattern->wide_offsets = detail::to_device(space, label, blocks.offsets);
  }
  CsrMatrix<T> K(pattern);
  detail::copy_array(space, K.values(),
                     detail::HostSpan<const T>(blocks.values.data(), blocks.values.size()));
  space.fence();  // the caller frees the blocks
  return K;
}

}  // namespace

template <class T>
CsrMatrix<T> matrix_from_rows(const Context& context, const HostRows<T>& rows, int block_size) {
  const Communicator& ranks = context.communicator();
  const int first_size = static_cast<int>(ranks.all_gather(block_size)[0]);
  agree_on_errors(ranks, [&] {
    check_shape(rows, block_size);
    if (block_size == first_size) return;
    throw InputError(text("the block size is ", block_size, ", but ", first_size,
                          " on rank 0; give all ranks the same"));
  });
  const GlobalIndex n = std::ssize(rows.offsets) - 1;
  const GlobalIndex first = ranks.sum_below(n);
  const GlobalIndex n_global = ranks.sum(n);
  std::optional<LocalBlocks<T>> blocks;
  agree_on_errors(ranks, [&] { blocks.emplace(rows, block_size, first, n_global); });
  const auto map =
      std::make_shared<const IndexMap>(context, static_cast<Index>(n), std::move(blocks->ghosts));
  std::optional<CsrMatrix<T>> K;
  agree_on_errors(ranks, [&] { K = upload(map, *blocks, block_size); });
  return std::move(*K);
}

template <class T>
HostRows<T> to_rows(const CsrMatrix<T>& K) {
  const IndexMap& map = *K.pattern()->column_map();
  HostCsr<T> local = K.to_host();
  HostRows<T> rows{std::move(local.offsets), {}, std::move(local.values)};
  rows.columns.reserve(local.columns.size());
  for (const Index column : local.columns) rows.columns.push_back(map.global(column));
  // Ghost columns come last in local order, so rows that have any must be sorted by global number.
  std::vector<std::pair<GlobalIndex, T>> entries;
  for (Index row = 0; row < map.n_owned(); ++row) {
    const GlobalIndex begin = rows.offsets[row];
    const GlobalIndex end = rows.offsets[row + 1];
    if (begin == end || local.columns[end - 1] < map.n_owned()) continue;
    entries.clear();
    for (auto at = begin; at < end; ++at) entries.emplace_back(rows.columns[at], rows.values[at]);
    std::sort(entries.begin(), entries.end());
    for (auto at = begin; at < end; ++at)
      std::tie(rows.columns[at], rows.values[at]) = entries[at - begin];
  }
  return rows;
}

template CsrMatrix<float> matrix_from_rows(const Context&, const HostRows<float>&, int);
template CsrMatrix<double> matrix_from_rows(const Context&, const HostRows<double>&, int);
template HostRows<float> to_rows(const CsrMatrix<float>&);
template HostRows<double> to_rows(const CsrMatrix<double>&);

}  // namespace cementite
