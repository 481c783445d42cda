#pragma once

// Matrices made by hand, for tests that should not depend on assembly.

#include <map>
#include <random>
#include <utility>
#include <vector>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "support/test.hpp"

namespace cementite::test {

using Entries = std::map<std::pair<Index, Index>, double>;

inline std::shared_ptr<const IndexMap> make_map(Index size) {
  return std::make_shared<const IndexMap>(context(), size);
}

/// Stores every block that holds one of the entries.
template <class T = double>
CsrMatrix<T> make_matrix(Index size, const Entries& entries, int block = 1, bool wide = false) {
  std::map<std::pair<Index, Index>, std::vector<T>> blocks;
  for (const auto& [at, value] : entries) {
    auto& values = blocks[{at.first / block, at.second / block}];
    values.resize(block * block);
    values[at.first % block * block + at.second % block] = static_cast<T>(value);
  }
  std::vector<Index> offsets(size / block + 1);
  std::vector<Index> columns;
  std::vector<T> values;
  for (const auto& [at, stored] : blocks) {
    ++offsets[at.first + 1];
    columns.push_back(at.second);
    values.insert(values.end(), stored.begin(), stored.end());
  }
  for (std::size_t row = 1; row < offsets.size(); ++row) offsets[row] += offsets[row - 1];

  const ExecutionSpace& space = context().space();
  auto pattern = std::make_shared<SparsityPattern>();
  pattern->map = make_map(size);
  pattern->block_size = block;
  pattern->columns = detail::to_device(space, "columns", columns);
  if (wide) {
    pattern->wide_offsets = detail::to_device(
        space, "offsets", std::vector<GlobalIndex>(offsets.begin(), offsets.end()));
  } else {
    pattern->narrow_offsets = detail::to_device(space, "offsets", offsets);
  }
  CsrMatrix<T> matrix(pattern);
  Kokkos::deep_copy(matrix.values(), detail::to_device(space, "values", values));
  return matrix;
}

template <class T = double>
std::vector<T> random_values(std::size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(size);
  for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(random);
  return values;
}

template <class T>
Vector<T> filled(const LinearOperator<T>& K, double value) {
  Vector<T> result(K.map());
  result.fill(static_cast<T>(value));
  return result;
}

/// A matrix that shows a solver nothing but its action and its diagonal.
template <class T>
class Opaque final : public LinearOperator<T> {
 public:
  explicit Opaque(const CsrMatrix<T>& matrix) : matrix_(matrix) {}

  const std::shared_ptr<const IndexMap>& map() const override { return matrix_.map(); }
  void apply(const Vector<T>& x, Vector<T>& y) const override { matrix_.apply(x, y); }
  Vector<T> diagonal() const override { return matrix_.diagonal(); }

 private:
  CsrMatrix<T> matrix_;
};

}  // namespace cementite::test
