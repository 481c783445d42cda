// Single entries, sums and transposes of CsrMatrix.

#include "cementite/fem/linalg/matrix_arithmetic.hpp"

#include <algorithm>
#include <unordered_map>

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

struct MatrixEntry {
  GlobalIndex row, column;
  double value;
};

// Converts global numbers to the local ones of a map, or to -1.
class LocalNumbers {
 public:
  explicit LocalNumbers(const IndexMap& map) : map_(&map) {
    for (Index k = 0; k < map.n_ghosts(); ++k) ghosts_[map.ghosts()[k]] = map.n_owned() + k;
  }

  Index operator()(GlobalIndex number) const {
    if (map_->owns(number)) return static_cast<Index>(number - map_->first_owned());
    const auto ghost = ghosts_.find(number);
    return ghost == ghosts_.end() ? -1 : ghost->second;
  }

 private:
  const IndexMap* map_;
  std::unordered_map<GlobalIndex, Index> ghosts_;
};

template <class T>
void require_assembled(const CsrMatrix<T>& A) {
  if (!detail::MatrixAccess::mark(A).applied) return;
  throw InputError(
      "the matrix has constraints applied, which arithmetic would spoil; combine the matrices as "
      "they were assembled, and apply the constraints to the result");
}

// Copies distinct entries of owned rows to the device, with local numbers.
DeviceArray<MatrixEntry> upload_entries(const SparsityPattern& pattern,
                                        std::vector<MatrixEntry> entries) {
  const LocalNumbers local(*pattern.column_map());
  for (MatrixEntry& entry : entries) entry = {local(entry.row), local(entry.column), entry.value};
  return detail::to_device(pattern.map->context().space(), "Cementite::CsrMatrix::entries",
                           entries);
}

CEMENTITE_INLINE GlobalIndex place_of(const SparsityView& pattern, const MatrixEntry& entry) {
  return entry.column < 0
             ? -1
             : pattern.find(static_cast<Index>(entry.row), static_cast<Index>(entry.column));
}

// Returns whether all values other than 0 have found a place, on all parts.
template <class T>
bool write_entries(CsrMatrix<T>& A, const std::vector<MatrixEntry>& given, bool add) {
  const ExecutionSpace& space = A.context().space();
  const auto entries = upload_entries(*A.pattern(), given);
  const auto lost = detail::allocate_filled<Index>(space, "Cementite::CsrMatrix::lost", 1);
  const auto to = A.view();
  detail::for_each(
      space, "Cementite::CsrMatrix::write", std::ssize(given), KOKKOS_LAMBDA(Index k) {
        const GlobalIndex at = place_of(to.pattern, entries(k));
        if (at >= 0) to.values[at] = static_cast<T>(entries(k).value + (add ? to.values[at] : 0));
        if (at < 0 && entries(k).value != 0) Kokkos::atomic_fetch_max(lost.data(), 1);
      });
  return !detail::on_any_rank(A.map()->communicator(), detail::read(space, lost, 0) != 0);
}

// Returns a list with the entry if this part owns its row, and otherwise an empty one.
std::vector<MatrixEntry> if_owned(const IndexMap& map, const MatrixEntry& entry) {
  if (std::min(entry.row, entry.column) < 0 ||
      std::max(entry.row, entry.column) >= map.n_global()) {
    throw InputError(detail::text("a matrix of ", map.n_global(), " rows has no entry (", entry.row,
                                  ", ", entry.column, ")"));
  }
  return std::vector<MatrixEntry>(map.owns(entry.row) ? 1 : 0, entry);
}

// Returns the entries of A's ghost columns as entries of the transpose, each on the part that owns
// its new row.
template <class T>
std::vector<MatrixEntry> exchange_mirror_images(const CsrMatrix<T>& A) {
  const IndexMap& map = *A.pattern()->column_map();
  const ExecutionSpace& space = A.context().space();
  const char* label = "Cementite::transpose::ghost_columns";
  const Index n = map.n_owned();
  const auto from = A.view();
  const auto offsets = detail::allocate_filled<Index>(space, label, n + 1);
  detail::for_each(
      space, label, n, KOKKOS_LAMBDA(Index i) {
        detail::for_each_entry(from.pattern, i,
                               [&](Index j, GlobalIndex) { offsets(i) += j >= n ? 1 : 0; });
      });
  const auto entries =
      detail::allocate<MatrixEntry>(space, label, detail::exclusive_scan(space, offsets));
  detail::for_each(
      space, label, n, KOKKOS_LAMBDA(Index i) {
        Index next = offsets(i);
        detail::for_each_entry(from.pattern, i, [&](Index j, GlobalIndex at) {
          if (j >= n) entries(next++) = {j, i, from.values[at]};
        });
      });
  const std::vector<GlobalIndex> ends = map.communicator().all_gather(map.first_owned() + n);
  std::vector<std::vector<MatrixEntry>> lists(ends.size());
  for (const MatrixEntry& entry : detail::to_host(space, entries)) {
    const GlobalIndex row = map.global(static_cast<Index>(entry.row));
    lists[std::ranges::upper_bound(ends, row) - ends.begin()].push_back(
        {row, map.first_owned() + entry.column, entry.value});
  }
  return detail::joined(detail::exchange_lists(map.communicator(), std::move(lists)));
}

// Finds the entries of one pattern in another.
struct EntryLookup {
  SparsityView pattern;
  Index n_owned;
  DeviceArray<Index> ghosts;  // [ghost column of the source]: its number in `pattern`, or -1

  EntryLookup(const SparsityPattern& from, const SparsityPattern& to)
      : pattern(to.view()), n_owned(to.map->n_owned()) {
    std::vector<Index> numbers(from.column_map()->n_ghosts());
    std::ranges::transform(from.column_map()->ghosts(), numbers.begin(),
                           LocalNumbers(*to.column_map()));
    ghosts = detail::to_device(to.map->context().space(), "Cementite::axpby::ghosts", numbers);
  }

  CEMENTITE_INLINE GlobalIndex operator()(Index i, Index j) const {
    return place_of(pattern, {i, j < n_owned ? j : ghosts(j - n_owned), 0});
  }
};

}  // namespace

template <class T>
T detail::read_entry(const CsrMatrix<T>& A, GlobalIndex row, GlobalIndex column) {
  const auto entries = upload_entries(*A.pattern(), if_owned(*A.map(), {row, column, 0}));
  detail::require_all_stored(A);
  const auto matrix = A.view();
  const auto count = static_cast<Index>(entries.size());
  detail::for_each(
      A.context().space(), "Cementite::CsrMatrix::at", count, KOKKOS_LAMBDA(Index k) {
        const GlobalIndex place = place_of(matrix.pattern, entries(k));
        if (place >= 0) entries(k).value = matrix.values[place];
      });
  const double own = count > 0 ? detail::read(A.context().space(), entries, 0).value : 0;
  return static_cast<T>(A.map()->communicator().sum(own));
}

template <class T>
void detail::write_entry(CsrMatrix<T>& A, GlobalIndex row, GlobalIndex column, T value, bool add) {
  require_assembled(A);
  if (write_entries(A, if_owned(*A.map(), {row, column, value}), add)) return;
  throw InputError(text("the matrix's pattern has no entry (", row, ", ", column,
                        "), since no cell or constraint couples these dofs"));
}

template <class T>
void detail::add_matrices(double a, const CsrMatrix<T>& A, double b, CsrMatrix<T>& B) {
  MatrixAccess::mark(B) = {};
  const T* from = A.view().values;
  T* to = B.view().values;
  for_each(
      A.context().space(), "Cementite::add_matrices", A.pattern()->nnz(),
      KOKKOS_LAMBDA(GlobalIndex k) {
        to[k] = static_cast<T>(b == 0 ? a * from[k] : a * from[k] + b * to[k]);
      });
}

template <class T>
void axpby(double a, const CsrMatrix<T>& A, double b, CsrMatrix<T>& B) {
  detail::require_same_map(A.map(), B.map(), "the matrices of a sum");
  require_assembled(A);
  if (b != 0) require_assembled(B);
  if (A.pattern() == B.pattern()) return detail::add_matrices(a, A, b, B);

  const EntryLookup place(*A.pattern(), *B.pattern());
  const auto from = std::as_const(A).view();
  const GlobalIndex row = detail::first_where(
      *A.map(), "Cementite::axpby::check", KOKKOS_LAMBDA(Index i) {
        bool lost = false;
        detail::for_each_entry(from.pattern, i, [&](Index j, GlobalIndex at) {
          lost = lost || (from.values[at] != 0 && place(i, j) < 0);
        });
        return lost;
      });
  if (row >= 0) {
    throw InputError(detail::text("in row ", row, ", a matrix has an entry for which the pattern ",
                                  "of the sum has no place; allocate the matrices with the same ",
                                  "constraints and coupling"));
  }
  b == 0 ? B.fill(0) : detail::add_matrices(b, B, 0, B);
  T* to = B.view().values;
  detail::for_each(
      A.context().space(), "Cementite::axpby::add", A.map()->n_owned(), KOKKOS_LAMBDA(Index i) {
        detail::for_each_entry(from.pattern, i, [&](Index j, GlobalIndex at) {
          if (from.values[at] != 0) to[place(i, j)] += static_cast<T>(a * from.values[at]);
        });
      });
}

template <class T>
CsrMatrix<T> transpose(const CsrMatrix<T>& A) {
  require_assembled(A);
  CsrMatrix<T> result(A.pattern());
  const auto from = A.view();
  T* to = result.view().values;
  const Index n = A.map()->n_owned();
  const auto lost = detail::sums_over<1>(
      *A.map(), "Cementite::transpose", KOKKOS_LAMBDA(Index i, double* sums) {
        detail::for_each_entry(from.pattern, i, [&](Index j, GlobalIndex at) {
          if (j >= n) return;
          const GlobalIndex mirror = from.pattern.find(j, i);
          if (mirror >= 0) to[at] = from.values[mirror];
          if (mirror < 0 && from.values[at] != 0) sums[0] += 1;
        });
      });
  const bool alone = A.map()->communicator().size() == 1;
  if (lost[0] == 0 && (alone || write_entries(result, exchange_mirror_images(A), false))) {
    return result;
  }
  throw InputError(
      "the transpose does not fit into the matrix's pattern, which is not symmetric; use a "
      "symmetric coupling mask, or store zeros in the mirrored places");
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                          \
  template T detail::read_entry(const CsrMatrix<T>&, GlobalIndex, GlobalIndex);           \
  template void detail::write_entry(CsrMatrix<T>&, GlobalIndex, GlobalIndex, T, bool);    \
  template void detail::add_matrices(double, const CsrMatrix<T>&, double, CsrMatrix<T>&); \
  template void axpby(double, const CsrMatrix<T>&, double, CsrMatrix<T>&);                \
  template CsrMatrix<T> transpose(const CsrMatrix<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite
