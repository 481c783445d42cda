// The array helpers that are compiled once: scans, reductions and permutations.

#include "cementite/core/device/arrays.hpp"

#include <iomanip>
#include <limits>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

std::string gibibytes(double bytes) {
  return text(std::setprecision(4), bytes / (1 << 30), " GiB");
}

// The maximum of 0 and value(i) over 0 <= i < size.
template <class Value>
Index maximum(const ExecutionSpace& space, GlobalIndex size, const Value& value) {
  Index result = 0;
  CEMENTITE_GUARD_LAUNCH(space, size);
  Kokkos::parallel_reduce(
      "Cementite::maximum", Range(space, 0, size),
      KOKKOS_LAMBDA(GlobalIndex i, Index & most) { most = max(most, value(i)); },
      Kokkos::Max<Index>(result));
  return max(result, 0);
}

struct Entry {
  const Index* values;
  KOKKOS_FUNCTION Index operator()(GlobalIndex i) const { return values[i]; }
};

struct RowLength {
  const Index* offsets;
  KOKKOS_FUNCTION Index operator()(GlobalIndex i) const { return offsets[i + 1] - offsets[i]; }
};

}  // namespace

void throw_out_of_memory(const std::string& label, double bytes) {
  std::string state;
#ifdef KOKKOS_ENABLE_CUDA
  cudaGetLastError();  // clears the error, so that the program can go on with a smaller problem
  std::size_t free = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) == cudaSuccess) {
    state = text(", but only ", gibibytes(static_cast<double>(free)), " of the GPU's ",
                 gibibytes(static_cast<double>(total)), " are free");
  }
#endif
  throw MemoryError(text("out of ", on_gpu ? "device" : "host", " memory: ", label, " needs ",
                         gibibytes(bytes), state,
                         "; use a coarser mesh, a lower order or single precision"));
}

void copy_bytes(const ExecutionSpace& space, CopyDirection direction, void* to,
                std::size_t to_bytes, const void* from, std::size_t from_bytes) {
  using OnDevice = Kokkos::View<char*, ExecutionSpace::memory_space, Kokkos::MemoryUnmanaged>;
  auto* const target = static_cast<char*>(to);
  auto* const source = const_cast<char*>(static_cast<const char*>(from));
  if (direction == CopyDirection::to_host) {
    bytes_to_host += static_cast<GlobalIndex>(to_bytes);
    Kokkos::deep_copy(space, HostSpan<char>(target, to_bytes), OnDevice(source, from_bytes));
  } else if (direction == CopyDirection::to_device) {
    Kokkos::deep_copy(space, OnDevice(target, to_bytes), HostSpan<char>(source, from_bytes));
  } else {
    Kokkos::deep_copy(space, OnDevice(target, to_bytes), OnDevice(source, from_bytes));
  }
}

template <class T>
GlobalIndex exclusive_scan(const ExecutionSpace& space, const DeviceArray<T>& counts) {
  GlobalIndex total = 0;
  CEMENTITE_GUARD_LAUNCH(space, static_cast<GlobalIndex>(counts.size()));
  Kokkos::parallel_scan(
      "Cementite::exclusive_scan", Range(space, 0, static_cast<GlobalIndex>(counts.size())),
      KOKKOS_LAMBDA(GlobalIndex i, GlobalIndex & sum, bool last_pass) {
        const GlobalIndex count = counts(i);
        if (last_pass) counts(i) = static_cast<T>(sum);
        sum += count;
      },
      total);
  return total;
}

template GlobalIndex exclusive_scan(const ExecutionSpace&, const DeviceArray<Index>&);
template GlobalIndex exclusive_scan(const ExecutionSpace&, const DeviceArray<GlobalIndex>&);

Index largest(const ExecutionSpace& space, const DeviceArray<Index>& values) {
  return maximum(space, static_cast<GlobalIndex>(values.size()), Entry{values.data()});
}

Index longest_row(const ExecutionSpace& space, const DeviceArray<Index>& offsets) {
  return maximum(space, static_cast<GlobalIndex>(offsets.size()) - 1, RowLength{offsets.data()});
}

DeviceArray<Index> iota(const ExecutionSpace& space, const std::string& label, Index size) {
  auto values = allocate<Index>(space, label, size);
  for_each(
      space, "Cementite::iota", size,
      KOKKOS_LAMBDA(GlobalIndex i) { values(i) = static_cast<Index>(i); });
  return values;
}

DeviceArray<Index> inverse_permutation(const ExecutionSpace& space,
                                       const DeviceArray<Index>& permutation) {
  const auto size = static_cast<GlobalIndex>(permutation.size());
  auto inverse = allocate<Index>(space, "Cementite::inverse_permutation", size);
  for_each(
      space, "Cementite::inverse_permutation", size,
      KOKKOS_LAMBDA(GlobalIndex i) { inverse(permutation(i)) = static_cast<Index>(i); });
  return inverse;
}

DeviceArray<Index> list_marked(const ExecutionSpace& space, const DeviceArray<Index>& marks) {
  const GlobalIndex size = static_cast<GlobalIndex>(marks.size()) - 1;
  for_each(
      space, "Cementite::count_marks", size,
      KOKKOS_LAMBDA(Index i) { marks(i) = marks(i) != 0 ? 1 : 0; });
  auto list = allocate<Index>(space, "Cementite::list_marked", exclusive_scan(space, marks));
  for_each(
      space, "Cementite::list_marked", size, KOKKOS_LAMBDA(Index i) {
        if (marks(i + 1) != marks(i)) list(marks(i)) = i;
      });
  return list;
}

Index checked_index(GlobalIndex count, const std::string& what) {
  constexpr Index limit = std::numeric_limits<Index>::max() - 1;
  if (count > limit) {
    throw InputError(text("the problem has ", count, " ", what, ", but one part holds at most ",
                          limit, "; use a coarser mesh or a lower order"));
  }
  return static_cast<Index>(count);
}

}  // namespace cementite::detail
