// Recovery above order 1. A thread solves the normal equations of one patch, and a cell blends its
// vertices' polynomials at its Lagrange nodes.

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/post/recovery/sampled_flux.hpp"

namespace cementite::detail {
namespace {

/// The polynomials of a degree in Dim variables, with the monomials in ascending degree.
template <int Dim, int Degree>
struct Polynomials {
  /// The number of monomials of exactly degree d in some variables.
  CEMENTITE_INLINE static constexpr int of_degree(int d, int variables) {
    return variables == 1 ? 1 : variables == 2 ? d + 1 : (d + 1) * (d + 2) / 2;
  }

  static constexpr int size =
      (Degree + 1) * (Dim > 1 ? Degree + 2 : 2) * (Dim > 2 ? Degree + 3 : 3) / 6;

  /// The most Lagrange nodes that a cell has. A hexahedron of order 3 has more than any other.
  static constexpr int most_nodes = Degree > 3 ? 64
                                               : (Degree + 1) * (Dim > 1 ? Degree + 1 : 1) *
                                                     (Dim > 2 ? Degree + 1 : 1);

  struct Frame {
    Vec<3> centre;
    Vec<3> axes[Dim];
  };

  CEMENTITE_INLINE static void evaluate(const Frame& frame, const Vec<3>& x, double* monomials) {
    double t[Dim];
    CEMENTITE_UNROLL
    for (int a = 0; a < Dim; ++a) t[a] = dot(frame.axes[a], x - frame.centre);
    monomials[0] = 1;
    int next = 1;
    CEMENTITE_UNROLL
    for (int d = 0; d < Degree; ++d) {
      const int end = next;
      CEMENTITE_UNROLL
      for (int a = 0; a < Dim; ++a) {
        // The monomials of degree d that lack the variables before t[a] are the last ones.
        CEMENTITE_UNROLL
        for (int k = of_degree(d, Dim - a); k > 0; --k)
          monomials[next++] = t[a] * monomials[end - k];
      }
    }
  }
};

/// A CPU adds several samples at a time to its sums, since they do not fit its registers.
inline constexpr int sample_run = on_gpu ? 1 : 4;

/// A Gram matrix of N functions, as its lower triangle by rows.
template <int N>
struct PatchGram {
  double entries[N * (N + 1) / 2] = {};

  CEMENTITE_INLINE double& operator()(int i, int j) { return entries[i * (i + 1) / 2 + j]; }

  CEMENTITE_INLINE void add(const double* weights, const double (*functions)[N]) {
    repeat<N, (N <= 10)>([&](int i) {
      double scaled[sample_run];
      for (int s = 0; s < sample_run; ++s) scaled[s] = weights[s] * functions[s][i];
      add_combination(scaled, functions, i + 1, &(*this)(i, 0));
    });
  }

  /// Adds to the first `count` sums that combination of the samples' functions.
  CEMENTITE_INLINE static void add_combination(const double* factors, const double (*functions)[N],
                                               int count, double* sums) {
    for (int j = 0; j < count; ++j) {
      double sum = sums[j];
      CEMENTITE_UNROLL
      for (int s = 0; s < sample_run; ++s) sum += factors[s] * functions[s][j];
      sums[j] = sum;
    }
  }

  /// Becomes its Cholesky factor, with the diagonal inverted. A function that depends on the
  /// earlier ones is left out.
  CEMENTITE_INLINE void factor() {
    PatchGram& L = *this;
    for (int i = 0; i < N; ++i) {
      double pivot = L(i, i);
      for (int j = 0; j < i; ++j) {
        double entry = L(i, j);
        for (int k = 0; k < j; ++k) entry -= L(i, k) * L(j, k);
        L(i, j) = entry * L(j, j);
        pivot -= L(i, j) * L(i, j);
      }
      L(i, i) = pivot > 1e-12 * L(i, i) ? 1 / sqrt(pivot) : 0;
    }
  }

  CEMENTITE_INLINE void solve(FluxBatch* x) {
    PatchGram& L = *this;
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < i; ++j) x[i] -= L(i, j) * x[j];
      x[i] = L(i, i) * x[i];
    }
    for (int i = N - 1; i >= 0; --i) {
      x[i] = L(i, i) * x[i];
      for (int j = 0; j < i; ++j) x[j] -= L(i, j) * x[i];
    }
  }
};

struct PlaceSamples {
  SampledFlux flux;
  Vec<3>* positions;  ///< [cell][sample]

  KOKKOS_FUNCTION void operator()(Index cell) const {
    const CellPlaces places(flux, cell);
    Vec<3>* own = positions + GlobalIndex{cell} * flux.samples.n_points;
    flux.spreads[cell] = spread_of(flux, cell, places, [&](int sample, const Vec<3>& x) {
      own[sample] = places.origin() + x;
    });
  }
};

/// The polynomial of each patch.
template <class Space>
struct PatchFits {
  const Index* patches;           ///< [node]: the number of its patch, if it is a vertex
  typename Space::Frame* frames;  ///< [patch]
  FluxBatch* coefficients;        ///< [patch][batch][monomial]
  int n_batches;

  [[nodiscard]] CEMENTITE_INLINE FluxBatch* of(Index patch, int batch) const {
    return coefficients + (GlobalIndex{patch} * n_batches + batch) * Space::size;
  }
};

template <int Dim, int Degree>
struct FitPatch {
  using Space = Polynomials<Dim, Degree>;
  static constexpr int size = Space::size;

  SampledFlux flux;
  const Vec<3>* positions;
  const Index* vertices;  ///< [patch]
  PatchFits<Space> fits;

  KOKKOS_FUNCTION void operator()(Index number) const {
    const Index vertex = vertices[number];
    const Spread patch = flux.patch(vertex);
    if (!(patch.weight > 0)) return;
    const Tensor<3> axes = patch_axes(patch.covariance, Dim, flux.grid.dimension);
    typename Space::Frame frame{flux.position(vertex) + patch.centre, {}};
    for (int a = 0; a < Dim; ++a) frame.axes[a] = axes[a];
    fits.frames[number] = frame;

    PatchGram<size> gram;
    for (int batch = 0; batch < fits.n_batches; ++batch) {
      double sums[flux_batch][size] = {};
      double undersampled = 0;
      Index k = flux.offsets[vertex];
      for (int next = 0; k < flux.offsets[vertex + 1];) {
        double monomials[sample_run][size];
        double weights[sample_run];
        double values[flux_batch][sample_run];
        for (int s = 0; s < sample_run; ++s) {
          const bool padding = k == flux.offsets[vertex + 1];
          const Index cell = flux.around[padding ? k - 1 : k];
          Space::evaluate(frame, positions[GlobalIndex{cell} * flux.samples.n_points + next],
                          monomials[s]);
          weights[s] = padding ? 0 : flux.weight(cell, next);
          const FluxBatch value = flux.value(cell, next, batch);
          for (int c = 0; c < flux_batch; ++c) values[c][s] = weights[s] * value[c];
          if (flux.rule(cell).sampled_degree < Degree) undersampled += weights[s];
          if (!padding && ++next == flux.rule(cell).n_samples) {
            next = 0;
            ++k;
          }
        }
        if (batch == 0) gram.add(weights, monomials);
        for (int c = 0; c < flux_batch; ++c)
          PatchGram<size>::add_combination(values[c], monomials, size, sums[c]);
      }
      if (batch == 0) {
        damp_highest_terms(gram, undersampled / patch.weight);
        gram.factor();
      }
      FluxBatch solution[size];
      for (int m = 0; m < size; ++m) solution[m] = {sums[0][m], sums[1][m], sums[2][m]};
      gram.solve(solution);
      for (int m = 0; m < size; ++m) fits.of(number, batch)[m] = solution[m];
    }
  }

  /// If the cells have few samples, a small patch hardly determines the terms of the highest
  /// degree. The damping is about a fifth of what those terms would gain from exact integration.
  CEMENTITE_INLINE static void damp_highest_terms(PatchGram<size>& gram, double share) {
    double damping = 0.5 * share;
    for (int d = 0; d < Degree; ++d) damping /= 10;
    for (int m = size - Space::of_degree(Degree, Dim); m < size; ++m) gram(m, m) *= 1 + damping;
  }
};

template <int Dim, int Degree>
struct CompareWithPatches {
  using Space = Polynomials<Dim, Degree>;

  SampledFlux flux;
  PatchFits<Space> fits;
  double* squared;

  KOKKOS_FUNCTION void operator()(Index cell) const {
    if (!(flux.spreads[cell].weight > 0)) return;
    const RecoveryRule& rule = flux.rule(cell);
    const CellPlaces places(flux, cell);
    double sum = 0;
    for (int batch = 0; batch < fits.n_batches; ++batch) {
      FluxBatch nodal[Space::most_nodes];
      for (int n = 0; n < rule.n_nodes; ++n) {
        const Vec<3> x = places.origin() + places.offset(flux.numbers + rule.node_geometry, n);
        FluxBatch blend{};
        for (int v = 0; v < rule.n_vertices; ++v) {
          const double hat = flux.numbers[rule.hats + n * rule.n_vertices + v];
          if (hat != 0) blend += hat * fit_at(fits.patches[flux.grid.nodes(cell)[v]], batch, x);
        }
        nodal[n] = blend;
      }
      sum += squared_difference(flux, cell, batch, nodal);
    }
    squared[cell] = sum;
  }

  [[nodiscard]] CEMENTITE_INLINE FluxBatch fit_at(Index patch, int batch, const Vec<3>& x) const {
    double monomials[Space::size];
    Space::evaluate(fits.frames[patch], x, monomials);
    const FluxBatch* coefficients = fits.of(patch, batch);
    FluxBatch value{};
    repeat<Space::size, (Space::size <= 10)>(
        [&](int m) { value += monomials[m] * coefficients[m]; });
    return value;
  }
};

/// The nodes that have a patch, and for each node its number among them.
struct PatchNumbers {
  DeviceArray<Index> vertices;
  DeviceArray<Index> patches;
};

PatchNumbers number_patches(const GridBase& grid, const Index* offsets) {
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::estimate_error::patches";
  const Index n_nodes = grid.n_nodes();
  const auto numbers = allocate<Index>(space, label, GlobalIndex{n_nodes} + 1);
  for_each(
      space, label, GlobalIndex{n_nodes} + 1, KOKKOS_LAMBDA(Index node) {
        numbers(node) = node < n_nodes && offsets[node + 1] > offsets[node] ? 1 : 0;
      });
  return {list_marked(space, numbers), numbers};
}

/// Instantiates the kernels for each degree from 2 to Degree.
template <int Dim, int Degree>
void fit_and_compare(const GridBase& grid, const SampledFlux& flux, int degree,
                     const Vec<3>* positions, double* squared) {
  if constexpr (Degree > 2) {
    if (degree < Degree) {
      return fit_and_compare<Dim, Degree - 1>(grid, flux, degree, positions, squared);
    }
  }
  using Space = Polynomials<Dim, Degree>;
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::estimate_error::fit";
  const PatchNumbers numbers = number_patches(grid, flux.offsets);
  const auto n_patches = static_cast<GlobalIndex>(numbers.vertices.size());
  const auto frames = allocate<typename Space::Frame>(space, label, n_patches);
  const auto coefficients =
      allocate<FluxBatch>(space, label, n_patches * flux.n_batches() * Space::size);
  const PatchFits<Space> fits{numbers.patches.data(), frames.data(), coefficients.data(),
                              flux.n_batches()};
  for_each(space, label, n_patches,
           FitPatch<Dim, Degree>{flux, positions, numbers.vertices.data(), fits});
  for_each(space, "Cementite::estimate_error::compare", grid.n_owned_cells(),
           CompareWithPatches<Dim, Degree>{flux, fits, squared});
  space.fence();  // the kernels read these arrays
}

}  // namespace

void compare_with_polynomial_fits(const GridBase& grid, const SampledFlux& flux, int degree,
                                  double* squared) {
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::estimate_error::positions";
  const auto positions =
      allocate<Vec<3>>(space, label, GlobalIndex{grid.n_cells()} * flux.samples.n_points);
  for_each(space, label, grid.n_cells(), PlaceSamples{flux, positions.data()});
  if (flux.cell_dim == 1) fit_and_compare<1, 3>(grid, flux, degree, positions.data(), squared);
  if (flux.cell_dim == 2) fit_and_compare<2, 5>(grid, flux, degree, positions.data(), squared);
  if (flux.cell_dim == 3) fit_and_compare<3, 4>(grid, flux, degree, positions.data(), squared);
}

}  // namespace cementite::detail
