// Kernels that process a batch of vectors in each pass.

#include "cementite/fem/solvers/krylov/basis.hpp"

#include <algorithm>

#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

// A GPU keeps a reduction's partial sums in shared memory, which limits the vectors in one pass.
constexpr int batch_size = 16;

template <class T>
struct Batch {
  Array<const T*, batch_size> vectors{};
  int count;

  Batch(Vectors<T> all, std::size_t first)
      : count(static_cast<int>(std::min<std::size_t>(batch_size, all.size() - first))) {
    for (int k = 0; k < count; ++k) vectors[k] = all[first + k].view().data;
  }
};

template <class T>
struct Products {
  Batch<T> batch;
  const T* y;

  CEMENTITE_INLINE void operator()(Index i, double* sums) const {
    const double value = y[i];
    CEMENTITE_UNROLL
    for (int k = 0; k < batch_size; ++k) {
      if (k < batch.count) sums[k] += value * batch.vectors[k][i];
    }
  }
};

template <class T>
struct Combination {
  Batch<T> batch;
  T* y;
  Array<double, batch_size> weights{};

  CEMENTITE_INLINE void operator()(GlobalIndex i) const {
    double value = y[i];
    CEMENTITE_UNROLL
    for (int k = 0; k < batch_size; ++k) {
      if (k < batch.count) value += weights[k] * batch.vectors[k][i];
    }
    y[i] = static_cast<T>(value);
  }

  CEMENTITE_INLINE void operator()(Index i, double* sums) const {
    (*this)(i);
    sums[0] += double{y[i]} * y[i];
  }
};

}  // namespace

template <class T>
std::vector<double> dots(Vectors<T> vectors, const Vector<T>& y) {
  std::vector<double> sums(vectors.size());
  const ExecutionSpace& space = y.context().space();
  for (std::size_t first = 0; first < vectors.size() && y.size() > 0; first += batch_size) {
    const Products<T> products{{vectors, first}, y.view().data};
    CEMENTITE_GUARD_LAUNCH(space, y.size());
    Kokkos::parallel_reduce("Cementite::solve::dots", Range(space, 0, y.size()),
                            SumKernel<Products<T>>{products.batch.count, products},
                            HostSpan<double>(sums.data() + first, products.batch.count));
  }
  space.fence();  // a reduction into a view is asynchronous
  y.map()->communicator().sum(sums);
  return sums;
}

template <class T>
double add_combination(Vectors<T> vectors, std::span<const double> weights, double factor,
                       Vector<T>& y) {
  const char* label = "Cementite::solve::combine";
  for (std::size_t first = 0;; first += batch_size) {
    Combination<T> kernel{{vectors, first}, y.view().data};
    for (int k = 0; k < kernel.batch.count; ++k) kernel.weights[k] = factor * weights[first + k];
    if (first + batch_size >= vectors.size()) return sums_over<1>(*y.map(), label, kernel)[0];
    for_each(y.context().space(), label, y.size(), kernel);
  }
}

template std::vector<double> dots(Vectors<float>, const Vector<float>&);
template std::vector<double> dots(Vectors<double>, const Vector<double>&);
template double add_combination(Vectors<float>, std::span<const double>, double, Vector<float>&);
template double add_combination(Vectors<double>, std::span<const double>, double, Vector<double>&);

}  // namespace cementite::detail
