// Computes checksums as sums of hashes modulo 2^64, which do not depend on the order of summation.

#include "cementite/fem/linalg/tracking/checksum.hpp"

#include <cstring>

#include "cementite/core/detail/noise.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite::detail {
namespace {

// Sums a hash of each value's bits and position. A CPU thread takes a run of values at a time.
template <class T>
struct HashKernel {
  static constexpr GlobalIndex run = on_gpu ? 1 : 1024;
  const T* values;
  GlobalIndex size;

  KOKKOS_FUNCTION void operator()(GlobalIndex number, std::uint64_t& total) const {
    const GlobalIndex end = min(size, (number + 1) * run);
    std::uint64_t sum = 0;
    for (GlobalIndex k = number * run; k < end; ++k) {
      std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> bits = 0;
      memcpy(&bits, values + k, sizeof(T));
      std::uint64_t hash = bits + static_cast<std::uint64_t>(k) * 0x9e3779b97f4a7c15ULL;
      hash = (hash ^ (hash >> 32)) * 0xbf58476d1ce4e5b9ULL;
      sum += hash ^ (hash >> 29);
    }
    total += sum;
  }
};

template <class T>
std::uint64_t hash_of(const IndexMap& map, const T* values, GlobalIndex size) {
  const ExecutionSpace& space = map.context().space();
  std::uint64_t sum = 0;
  CEMENTITE_GUARD_LAUNCH(space, size);
  Kokkos::parallel_reduce("Cementite::checksum",
                          Range(space, 0, ceil_div(size, GlobalIndex{HashKernel<T>::run})),
                          HashKernel<T>{values, size}, sum);
  return sum;
}

// Keeps 44 bits of each part's hash, so that the sum over the parts cannot overflow.
template <class T>
GlobalIndex checksum_of(const IndexMap& map, const T* values, GlobalIndex size,
                        std::uint64_t salt = 0) {
  const std::uint64_t sum = hash_of(map, values, size);
  const Communicator& ranks = map.communicator();
  return ranks.sum(static_cast<GlobalIndex>(hash64(sum + hash64(salt + ranks.rank())) >> 20));
}

}  // namespace

template <class T>
GlobalIndex checksum(const Vector<T>& x) {
  return checksum_of(*x.map(), x.values().data(), x.size());
}

template <class T>
GlobalIndex checksum(const LinearOperator<T>& A) {
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&A);
  GlobalIndex sum = 0;
  if (matrix != nullptr) {
    sum = checksum_of(*A.map(), matrix->values().data(), matrix->pattern()->nnz(),
                      reinterpret_cast<std::uintptr_t>(matrix->pattern().get()));
    if (dense_constraints_of(*matrix) == nullptr) return sum;
  }
  Vector<T> x(A.map()), y(A.map());
  fill_with_noise(0, x);
  A.apply(x, y);
  return sum ^ checksum(y);
}

GlobalIndex checksum_of_bytes(const IndexMap& map, const void* bytes, std::size_t size) {
  const auto count = static_cast<GlobalIndex>(size);
  return count % 4 == 0 ? checksum_of(map, static_cast<const std::uint32_t*>(bytes), count / 4)
                        : checksum_of(map, static_cast<const std::uint8_t*>(bytes), count);
}

template <class T>
bool is_lifted_here(const Vector<T>& x) {
  const auto& lifted = VectorAccess::origin(x).lifted;
  return lifted && *lifted == hash_of(*x.map(), x.values().data(), x.size());
}

template <class T>
void mark_lifted(Vector<T>& x) {
  VectorAccess::origin(x).lifted = hash_of(*x.map(), x.values().data(), x.size());
}

template <class T>
void fill_with_noise(int seed, Vector<T>& x) {
  T* values = x.view().data;
  const std::uint64_t first = hash64(seed) + x.map()->first_owned();
  for_each(
      x.context().space(), "Cementite::noise", x.size(),
      KOKKOS_LAMBDA(Index i) { values[i] = static_cast<T>(noise(first + i)); });
}

#define CEMENTITE_INSTANTIATE(T)                           \
  template GlobalIndex checksum(const Vector<T>&);         \
  template GlobalIndex checksum(const LinearOperator<T>&); \
  template bool is_lifted_here(const Vector<T>&);          \
  template void mark_lifted(Vector<T>&);                   \
  template void fill_with_noise(int, Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite::detail
