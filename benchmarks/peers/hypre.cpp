// The tutorial's problem on N^3 cells in hypre: CG with BoomerAMG, on a GPU if hypre was built for
// one. K has the pattern and the constraints that Cementite gives it.

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <_hypre_utilities.h>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifdef HYPRE_USING_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

constexpr double rtol = 1e-8;

// All coarsen by PMIS, the one way that hypre has on a GPU. The numbers are hypre's own.
struct Variant {
  const char* name;
  int interpolation;
  int aggressive_interpolation;  // on the first level; 0 for plain coarsening
  int smoother;
  double weight;
};

constexpr Variant variants[] = {
    {"ext+i, l1-Jacobi", 6, 0, 18, 1},
    {"ext+i, Jacobi", 6, 0, 7, 0.85},
    {"ext+e, Jacobi", 18, 0, 7, 0.85},
    {"aggressive ext+e, l1-Jacobi", 18, 7, 18, 1},
    {"aggressive ext+e, Jacobi", 18, 7, 7, 0.85},
    {"aggressive multipass, Jacobi", 18, 8, 7, 0.85},
};

struct Rows {
  std::vector<HYPRE_BigInt> numbers;
  std::vector<HYPRE_Int> lengths;
  std::vector<HYPRE_BigInt> columns;
  std::vector<double> values;
  std::vector<double> f;
};

// On a box, trilinear K is a sum of products of the linear stiffness and mass in one dimension.
class Poisson {
 public:
  explicit Poisson(int cells) : n_(cells), h_(2.0 / cells) {}

  [[nodiscard]] Rows rows() const {
    Rows rows;
    const auto size = static_cast<std::size_t>(number(n_, n_, n_)) + 1;
    rows.columns.reserve(27 * size);
    rows.values.reserve(27 * size);
    for (int z = 0; z <= n_; ++z) {
      for (int y = 0; y <= n_; ++y) {
        for (int x = 0; x <= n_; ++x) add_row(x, y, z, rows);
      }
    }
    return rows;
  }

 private:
  [[nodiscard]] HYPRE_BigInt number(int x, int y, int z) const {
    return (z * (n_ + 1) + y) * (n_ + 1) + x;
  }
  [[nodiscard]] bool at_end(int i) const { return i == 0 || i == n_; }
  [[nodiscard]] double cells_at(int i) const { return at_end(i) ? 1 : 2; }
  [[nodiscard]] double mass(int i, int j) const { return i == j ? cells_at(i) * h_ / 3 : h_ / 6; }
  [[nodiscard]] double stiffness(int i, int j) const { return i == j ? cells_at(i) / h_ : -1 / h_; }

  // A held row keeps only a diagonal, the mean of all, and its column moves to the right side.
  void add_row(int x, int y, int z, Rows& rows) const {
    const bool held = at_end(x) || at_end(z);
    const double mean = 8 * h_ / 3 * n_ * n_ * n_ / (n_ + 1) / (n_ + 1) / (n_ + 1);
    double f = cells_at(x) * cells_at(y) * cells_at(z) * h_ * h_ * h_ / 8;
    const std::size_t start = rows.values.size();
    for (int neighbour = 0; neighbour < 27; ++neighbour) {
      const int i = x + neighbour % 3 - 1;
      const int j = y + neighbour / 3 % 3 - 1;
      const int k = z + neighbour / 9 - 1;
      if (i < 0 || j < 0 || k < 0 || i > n_ || j > n_ || k > n_) continue;
      double value = (stiffness(x, i) * mass(y, j) + mass(x, i) * stiffness(y, j)) * mass(z, k) +
                     mass(x, i) * mass(y, j) * stiffness(z, k);
      if (held || at_end(i) || at_end(k)) {
        f -= value;
        value = neighbour == 13 ? mean : 0;
      }
      rows.columns.push_back(number(i, j, k));
      rows.values.push_back(value);
    }
    rows.numbers.push_back(number(x, y, z));
    rows.lengths.push_back(static_cast<HYPRE_Int>(rows.values.size() - start));
    rows.f.push_back(held ? mean : f);
  }

  int n_;
  double h_;
};

template <class T>
struct DeviceCopy {
  explicit DeviceCopy(std::vector<T>& host)
      : data(hypre_TAlloc(T, host.size(), HYPRE_MEMORY_DEVICE)) {
    hypre_TMemcpy(data, host.data(), T, host.size(), HYPRE_MEMORY_DEVICE, HYPRE_MEMORY_HOST);
  }
  DeviceCopy(const DeviceCopy&) = delete;
  DeviceCopy& operator=(const DeviceCopy&) = delete;
  ~DeviceCopy() { hypre_TFree(data, HYPRE_MEMORY_DEVICE); }

  T* data;
};

struct System {
  explicit System(Rows rows) : size(static_cast<HYPRE_Int>(rows.f.size())) {
    const DeviceCopy numbers(rows.numbers);
    HYPRE_IJMatrixCreate(hypre_MPI_COMM_SELF, 0, size - 1, 0, size - 1, &matrix);
    HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(matrix);
    HYPRE_IJMatrixSetValues(matrix, size, DeviceCopy(rows.lengths).data, numbers.data,
                            DeviceCopy(rows.columns).data, DeviceCopy(rows.values).data);
    HYPRE_IJMatrixAssemble(matrix);
    HYPRE_IJMatrixGetObject(matrix, reinterpret_cast<void**>(&K));
    HYPRE_ParVector* const objects[] = {&f, &u, &r};
    for (int k = 0; k < 3; ++k) {
      HYPRE_IJVectorCreate(hypre_MPI_COMM_SELF, 0, size - 1, &vectors[k]);
      HYPRE_IJVectorSetObjectType(vectors[k], HYPRE_PARCSR);
      HYPRE_IJVectorInitialize(vectors[k]);
      HYPRE_IJVectorSetValues(vectors[k], size, numbers.data, DeviceCopy(rows.f).data);
      HYPRE_IJVectorAssemble(vectors[k]);
      HYPRE_IJVectorGetObject(vectors[k], reinterpret_cast<void**>(objects[k]));
    }
  }
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System() {
    HYPRE_IJMatrixDestroy(matrix);
    for (HYPRE_IJVector vector : vectors) HYPRE_IJVectorDestroy(vector);
  }

  HYPRE_Int size;
  HYPRE_IJMatrix matrix = nullptr;
  HYPRE_IJVector vectors[3] = {};
  HYPRE_ParCSRMatrix K = nullptr;  // these belong to the above
  HYPRE_ParVector f = nullptr;
  HYPRE_ParVector u = nullptr;
  HYPRE_ParVector r = nullptr;
};

double norm(HYPRE_ParVector x) {
  double squares = 0;
  HYPRE_ParVectorInnerProd(x, x, &squares);
  return std::sqrt(squares);
}

// In seconds, once the device is idle.
double now() {
#ifdef HYPRE_USING_CUDA
  cudaDeviceSynchronize();
#endif
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// hypre's manual asks for its own matrix products and for a pool of memory. CUDA's pool serves
// where hypre was built without Umpire's.
void tune_for_gpu() {
#ifdef HYPRE_USING_CUDA
  HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
  HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
  HYPRE_SetSpGemmUseVendor(0);
  HYPRE_SetUseGpuRand(1);
#ifndef HYPRE_USING_UMPIRE_DEVICE
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep_all = UINT64_MAX;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
  hypre_SetUserDeviceMalloc([](void** data, std::size_t bytes) {
    if (cudaMallocAsync(data, bytes, nullptr) != cudaSuccess) *data = nullptr;
  });
  hypre_SetUserDeviceMfree([](void* data) { cudaFreeAsync(data, nullptr); });
#endif
#endif
}

HYPRE_Solver make_multigrid(const Variant& variant) {
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetCoarsenType(amg, 8);
  HYPRE_BoomerAMGSetInterpType(amg, variant.interpolation);
  HYPRE_BoomerAMGSetRelaxType(amg, variant.smoother);
  HYPRE_BoomerAMGSetRelaxWt(amg, variant.weight);
  HYPRE_BoomerAMGSetRelaxOrder(amg, 0);
  HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
  if (variant.aggressive_interpolation != 0) {
    HYPRE_BoomerAMGSetAggNumLevels(amg, 1);
    HYPRE_BoomerAMGSetAggInterpType(amg, variant.aggressive_interpolation);
    HYPRE_BoomerAMGSetAggPMaxElmts(amg, 4);
    HYPRE_BoomerAMGSetAggP12MaxElmts(amg, 4);
  }
  return amg;
}

struct Outcome {
  HYPRE_Int iterations = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
  double residual = 0;

  [[nodiscard]] double seconds() const { return setup_seconds + solve_seconds; }
};

Outcome solve(const System& system, const Variant& variant) {
  HYPRE_Solver amg = make_multigrid(variant);
  HYPRE_Solver cg = nullptr;
  HYPRE_ParCSRPCGCreate(hypre_MPI_COMM_SELF, &cg);
  HYPRE_ParCSRPCGSetTol(cg, rtol);
  HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
  HYPRE_ParCSRPCGSetMaxIter(cg, 200);
  HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  HYPRE_ParVectorSetConstantValues(system.u, 0);

  Outcome outcome;
  const double start = now();
  HYPRE_ParCSRPCGSetup(cg, system.K, system.f, system.u);
  const double middle = now();
  HYPRE_ParCSRPCGSolve(cg, system.K, system.f, system.u);
  outcome.solve_seconds = now() - middle;
  outcome.setup_seconds = middle - start;

  HYPRE_ParCSRPCGGetNumIterations(cg, &outcome.iterations);
  HYPRE_ParVectorCopy(system.f, system.r);
  HYPRE_ParCSRMatrixMatvec(-1, system.K, system.u, 1, system.r);
  outcome.residual = norm(system.r) / norm(system.f);
  HYPRE_ParCSRPCGDestroy(cg);
  HYPRE_BoomerAMGDestroy(amg);
  HYPRE_ClearAllErrors();  // they would stay for the next variant
  return outcome;
}

// Prints the faster of two solves, and the time of the first. Returns whether all converged.
bool measure(int cells) {
  const System system(Poisson(cells).rows());
  bool converged = true;
  for (const Variant& variant : variants) {
    const Outcome first = solve(system, variant);
    const Outcome second = solve(system, variant);
    const Outcome& best = first.seconds() < second.seconds() ? first : second;
    std::printf("%4d %9d  %-28s %10d %8.3f %8.3f %8.3f %8.3f %9.1e %14.7f\n", cells,
                static_cast<int>(system.size), variant.name, static_cast<int>(best.iterations),
                best.setup_seconds, best.solve_seconds, best.seconds(), first.seconds(),
                best.residual, norm(system.u));
    std::fflush(stdout);
    converged = converged && best.residual <= 1.01 * rtol;
  }
  return converged;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<int> sizes;
  for (int k = 1; k < argc; ++k) {
    char* end = nullptr;
    const long cells = std::strtol(argv[k], &end, 10);
    if (*end == '\0' && cells >= 2 && cells <= 400) sizes.push_back(static_cast<int>(cells));
  }
  if (sizes.empty() || sizes.size() + 1 != static_cast<std::size_t>(argc)) {
    std::fputs("usage: benchmark_hypre N..., with N from 2 to 400 cells a side\n", stderr);
    return 2;
  }
  hypre_MPI_Init(&argc, &argv);
  HYPRE_Init();
  tune_for_gpu();
  {
    const System small(Poisson(32).rows());  // loads the kernels
    for (const Variant& variant : variants) solve(small, variant);
  }
  std::printf("hypre %s, CG with BoomerAMG to %g; times in seconds\n", HYPRE_RELEASE_VERSION, rtol);
  std::printf("%4s %9s  %-28s %10s %8s %8s %8s %8s %9s %14s\n", "N", "dofs", "variant",
              "iterations", "set-up", "solve", "both", "first", "residual", "|u|");
  bool converged = true;
  for (const int cells : sizes) converged = measure(cells) && converged;
  HYPRE_Finalize();
  hypre_MPI_Finalize();
  return converged ? 0 : 1;
}
