// Each thread works on one saved row, so the sums have a fixed order.

#include "cementite/fem/dofs/constraints/reaction_rows.hpp"

#include <cstring>

#include "cementite/core/detail/noise.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"

namespace cementite::detail {
namespace {

constexpr const char* rows_label = "Cementite::ReactionRows";

template <class T>
struct RowHash {
  const Index* rows;
  SparsityView pattern;
  const T* values;

  KOKKOS_FUNCTION void operator()(GlobalIndex k, std::uint64_t& total) const {
    for_each_entry(pattern, rows[k], [&](Index, GlobalIndex at) {
      std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> bits = 0;
      memcpy(&bits, values + at, sizeof(T));
      total += hash64(bits + hash64(static_cast<std::uint64_t>(at)));
    });
  }
};

}  // namespace

template <class T>
ReactionRows<T> copy_reaction_rows(const ConstraintView& c, const CsrMatrix<T>& K) {
  const ExecutionSpace& space = K.context().space();
  const Index n = K.map()->n_owned();
  const auto marks = allocate<Index>(space, rows_label, n + 1);
  for_each(
      space, rows_label, n + 1, KOKKOS_LAMBDA(Index i) {
        marks(i) = i < n && (c.constrained[i] != 0 || !c.ties(i).empty()) ? 1 : 0;
      });
  const auto rows = list_marked(space, marks);
  const auto count = static_cast<GlobalIndex>(rows.size());
  const SparsityView pattern = K.pattern()->view();
  const auto offsets = allocate_filled<GlobalIndex>(space, rows_label, count + 1);
  for_each(
      space, rows_label, count, KOKKOS_LAMBDA(GlobalIndex k) {
        const Index block_row = rows(k) / pattern.block_size;
        offsets(k) =
            (pattern.offset(block_row + 1) - pattern.offset(block_row)) * pattern.block_size;
      });
  const auto values = allocate<T>(space, rows_label, exclusive_scan(space, offsets));
  const T* entries = K.values().data();
  for_each(
      space, rows_label, count, KOKKOS_LAMBDA(GlobalIndex k) {
        GlobalIndex next = offsets(k);
        for_each_entry(pattern, rows(k),
                       [&](Index, GlobalIndex at) { values(next++) = entries[at]; });
      });
  return {rows, offsets, values};
}

template <class T>
std::uint64_t hash_of_rows(const ReactionRows<T>& saved, const CsrMatrix<T>& K) {
  const ExecutionSpace& space = K.context().space();
  const auto count = static_cast<GlobalIndex>(saved.rows.size());
  std::uint64_t hash = 0;
  CEMENTITE_GUARD_LAUNCH(space, count);
  Kokkos::parallel_reduce(rows_label, Range(space, 0, count),
                          RowHash<T>{saved.rows.data(), K.pattern()->view(), K.values().data()},
                          hash);
  return hash;
}

template <class T>
Vector<T> residual_in_rows(const ReactionRows<T>& saved, const SparsityPattern& pattern,
                           const Vector<T>& u, const Vector<T>& f) {
  const ExecutionSpace& space = u.context().space();
  const IndexMap& columns = *pattern.column_map();
  const auto ghosts = allocate<T>(space, rows_label, columns.n_ghosts());
  const FetchedValues<T> x{u.values().data(), ghosts.data(), columns.n_owned()};
  columns.begin_update(x.own, sizeof(T));
  columns.end_update(x.own, ghosts.data(), sizeof(T));

  Vector<T> result(u.map());
  T* forces = result.view().data;
  const T* load = f.values().data();
  const SparsityView view = pattern.view();
  const Index* rows = saved.rows.data();
  const GlobalIndex* offsets = saved.offsets.data();
  const T* values = saved.values.data();
  for_each(
      space, rows_label, static_cast<GlobalIndex>(saved.rows.size()), KOKKOS_LAMBDA(GlobalIndex k) {
        GlobalIndex next = offsets[k];
        double sum = 0;
        for_each_entry(view, rows[k], [&](Index column, GlobalIndex) {
          sum += static_cast<double>(values[next++]) * x[column];
        });
        forces[rows[k]] = static_cast<T>(sum - load[rows[k]]);
      });
  space.fence();  // the kernel reads `ghosts`
  return result;
}

template <class T>
bool has_cleared_row(const std::uint8_t* constrained, const CsrMatrix<T>& K) {
  const SparsityView pattern = K.pattern()->view();
  const T* values = K.values().data();
  return first_where(
             *K.map(), rows_label, KOKKOS_LAMBDA(Index row) {
               bool cleared = constrained[row] != 0;
               if (!cleared) return cleared;
               for_each_entry(pattern, row, [&](Index column, GlobalIndex at) {
                 cleared = cleared && (values[at] != 0) == (column == row);
               });
               return cleared;
             }) >= 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                           \
  template ReactionRows<T> copy_reaction_rows(const ConstraintView&, const CsrMatrix<T>&); \
  template std::uint64_t hash_of_rows(const ReactionRows<T>&, const CsrMatrix<T>&);        \
  template Vector<T> residual_in_rows(const ReactionRows<T>&, const SparsityPattern&,      \
                                      const Vector<T>&, const Vector<T>&);                 \
  template bool has_cleared_row(const std::uint8_t*, const CsrMatrix<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
