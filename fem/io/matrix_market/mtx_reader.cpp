// Keeps the entries of this rank's rows, and groups them by row with a counting sort.

#include "cementite/fem/io/matrix_market/mtx_reader.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/matrix_market/mtx_file.hpp"

namespace cementite::detail {
namespace {

// Even empty rows cost memory. Above this many rows, the file must have at least a byte for each,
// so that a damaged size line cannot exhaust the memory.
constexpr GlobalIndex max_unchecked_rows = 1 << 20;

template <class T>
T narrowed(const MtxFile& file, double value) {
  const auto result = static_cast<T>(value);
  if (std::isinf(result) && !std::isinf(value)) {
    file.fail(text("the value ", value, " is too large for float; read the file in double"));
  }
  return result;
}

void check_sizes(const MtxFile& file, int block_size) {
  const GlobalIndex n = file.n_rows();
  if (n != file.n_columns()) {
    file.fail(text("the matrix is ", n, " by ", file.n_columns(), ", but must be square",
                   n == 1 || file.n_columns() == 1 ? "; read a vector with read_vector" : ""));
  }
  if (block_size < 1 || n % block_size != 0) {
    file.fail(text("a matrix of ", n, " rows cannot be stored in blocks of ", block_size));
  }
  if (n > max_unchecked_rows && std::cmp_greater(n, file.bytes_left())) {
    file.fail(text("the matrix has ", n, " rows, but only ", file.bytes_left(),
                   " bytes of entries follow; the file was cut short, or its sizes are wrong"));
  }
}

}  // namespace

template <class T>
HostRows<T> read_mtx_rows(const Communicator& ranks, const std::filesystem::path& path,
                          int block_size) {
  MtxFile file(path);
  check_sizes(file, block_size);
  const auto start = [&](int rank) {
    return file.n_rows() / block_size * rank / ranks.size() * block_size;
  };
  const GlobalIndex first = start(ranks.rank());
  const GlobalIndex end = start(ranks.rank() + 1);

  struct Entry {
    GlobalIndex row;
    GlobalIndex column;
    T value;
  };
  std::vector<Entry> entries;
  file.read_entries([&](GlobalIndex row, GlobalIndex column, double value) {
    if (row < first || row >= end || (file.dense() && value == 0)) return;
    entries.push_back({row - first, column, narrowed<T>(file, value)});
  });

  HostRows<T> rows{std::vector<GlobalIndex>(end - first + 1),
                   std::vector<GlobalIndex>(entries.size()), std::vector<T>(entries.size())};
  for (const Entry& entry : entries) ++rows.offsets[entry.row + 1];
  std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
  std::vector<GlobalIndex> next = rows.offsets;
  for (const Entry& entry : entries) {
    const GlobalIndex at = next[entry.row]++;
    rows.columns[at] = entry.column;
    rows.values[at] = entry.value;
  }
  return rows;
}

template <class T>
std::vector<T> read_mtx_vector(const std::filesystem::path& path, GlobalIndex size,
                               GlobalIndex first, Index count) {
  MtxFile file(path);
  const std::pair<GlobalIndex, GlobalIndex> shape(file.n_rows(), file.n_columns());
  if (shape != decltype(shape){size, 1} && shape != decltype(shape){1, size}) {
    file.fail(text("the file is ", shape.first, " by ", shape.second, ", but the vector must be ",
                   size, " by 1"));
  }
  std::vector<T> values(count);
  file.read_entries([&](GlobalIndex row, GlobalIndex column, double value) {
    const GlobalIndex at = row + column - first;
    if (at < 0 || at >= count) return;
    values[at] = narrowed<T>(file, file.dense() ? value : values[at] + value);
  });
  return values;
}

using Path = std::filesystem::path;
template HostRows<float> read_mtx_rows(const Communicator&, const Path&, int);
template HostRows<double> read_mtx_rows(const Communicator&, const Path&, int);
template std::vector<float> read_mtx_vector(const Path&, GlobalIndex, GlobalIndex, Index);
template std::vector<double> read_mtx_vector(const Path&, GlobalIndex, GlobalIndex, Index);

}  // namespace cementite::detail
