// Solves the curl-curl problem of order 1 on one core, with Cementite and with hypre's AMS. Both
// get the same K and f. hypre is also given the discrete gradient and the vertices, untimed.

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>

#include <chrono>
#include <numeric>

#include "../options.hpp"
#include "../parts/figures.hpp"
#include "../solve/curl_curl.hpp"

using namespace cementite;

namespace benchmark {
namespace {

constexpr double rtol = 1e-8;

class HypreMatrix {
 public:
  HypreMatrix(const HostRows<double>& rows, GlobalIndex n_columns) {
    const auto n = static_cast<HYPRE_Int>(rows.offsets.size()) - 1;
    std::vector<HYPRE_BigInt> numbers(n), columns(rows.columns.begin(), rows.columns.end());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::vector<HYPRE_Int> lengths(n);
    for (HYPRE_Int i = 0; i < n; ++i) {
      lengths[i] = static_cast<HYPRE_Int>(rows.offsets[i + 1] - rows.offsets[i]);
    }
    HYPRE_IJMatrixCreate(MPI_COMM_SELF, 0, n - 1, 0, static_cast<HYPRE_BigInt>(n_columns - 1),
                         &ij_);
    HYPRE_IJMatrixSetObjectType(ij_, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(ij_);
    HYPRE_IJMatrixSetValues(ij_, n, lengths.data(), numbers.data(), columns.data(),
                            rows.values.data());
    HYPRE_IJMatrixAssemble(ij_);
    HYPRE_IJMatrixGetObject(ij_, reinterpret_cast<void**>(&matrix));
  }
  HypreMatrix(const HypreMatrix&) = delete;
  HypreMatrix& operator=(const HypreMatrix&) = delete;
  ~HypreMatrix() { HYPRE_IJMatrixDestroy(ij_); }

  HYPRE_ParCSRMatrix matrix = nullptr;

 private:
  HYPRE_IJMatrix ij_ = nullptr;
};

class HypreVector {
 public:
  explicit HypreVector(const std::vector<double>& values) : numbers_(values.size()) {
    std::iota(numbers_.begin(), numbers_.end(), 0);
    HYPRE_IJVectorCreate(MPI_COMM_SELF, 0, size() - 1, &ij_);
    HYPRE_IJVectorSetObjectType(ij_, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(ij_);
    HYPRE_IJVectorSetValues(ij_, size(), numbers_.data(), values.data());
    HYPRE_IJVectorAssemble(ij_);
    HYPRE_IJVectorGetObject(ij_, reinterpret_cast<void**>(&vector));
  }
  HypreVector(const HypreVector&) = delete;
  HypreVector& operator=(const HypreVector&) = delete;
  ~HypreVector() { HYPRE_IJVectorDestroy(ij_); }

  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> result(numbers_.size());
    HYPRE_IJVectorGetValues(ij_, size(), numbers_.data(), result.data());
    return result;
  }

  HYPRE_ParVector vector = nullptr;

 private:
  [[nodiscard]] HYPRE_Int size() const { return static_cast<HYPRE_Int>(numbers_.size()); }

  std::vector<HYPRE_BigInt> numbers_;
  HYPRE_IJVector ij_ = nullptr;
};

std::vector<double> coordinate(const DofHandlerBase& nodes, std::size_t axis) {
  const std::vector<double> all = nodes.dof_coordinates();
  std::vector<double> result(all.size() / 3);
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = all[3 * k + axis];
  return result;
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The multigrid options are those that hypre's manual advises: HMIS coarsening with one aggressive
// level, l1 Gauss-Seidel, and ext+i interpolation of at most four entries.
SolveResult solve_with_ams(const EdgeDofs& dofs, const System& system, int cycle,
                           Vector<double>& solution) {
  const DofHandler nodes(dofs.grid(), Field{"p", Lagrange<1>{}});
  const HypreMatrix K(to_rows(dynamic_cast<const CsrMatrix<double>&>(*system.K)), dofs.ndofs());
  const HypreMatrix G(to_rows(discrete_gradient(dofs, nodes)), nodes.ndofs());
  const HypreVector f(system.f.to_host()), u(solution.to_host());
  const HypreVector x(coordinate(nodes, 0)), y(coordinate(nodes, 1)), z(coordinate(nodes, 2));
  const double start = now();
  HYPRE_Solver ams = nullptr, cg = nullptr;
  HYPRE_AMSCreate(&ams);
  HYPRE_AMSSetDiscreteGradient(ams, G.matrix);
  HYPRE_AMSSetCoordinateVectors(ams, x.vector, y.vector, z.vector);
  HYPRE_AMSSetMaxIter(ams, 1);
  HYPRE_AMSSetTol(ams, 0);
  HYPRE_AMSSetPrintLevel(ams, 0);
  HYPRE_AMSSetCycleType(ams, cycle);
  HYPRE_AMSSetAlphaAMGOptions(ams, 10, 1, 8, 0.25, 6, 4);
  HYPRE_AMSSetBetaAMGOptions(ams, 10, 1, 8, 0.25, 6, 4);
  HYPRE_AMSSetAlphaAMGCoarseRelaxType(ams, 8);
  HYPRE_AMSSetBetaAMGCoarseRelaxType(ams, 8);
  HYPRE_ParCSRPCGCreate(MPI_COMM_SELF, &cg);
  HYPRE_ParCSRPCGSetTol(cg, rtol);
  HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
  HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_AMSSolve, HYPRE_AMSSetup, ams);
  HYPRE_ParCSRPCGSetup(cg, K.matrix, f.vector, u.vector);
  const double middle = now();
  HYPRE_ParCSRPCGSolve(cg, K.matrix, f.vector, u.vector);
  SolveResult result{.setup_seconds = middle - start, .solve_seconds = now() - middle};
  HYPRE_ParCSRPCGGetNumIterations(cg, &result.iterations);
  HYPRE_ParCSRPCGDestroy(cg);
  HYPRE_AMSDestroy(ams);
  solution = Vector<double>(dofs.map(), u.values());
  return result;
}

// Returns the fastest of the repeats. Cycle 0 stands for Cementite.
FigureRow measure(const Context& context, const std::string& name, Shape shape, int boxes,
                  int cycle, int repeats) {
  FigureRow best{name, {}};
  double least = std::numeric_limits<double>::infinity();
  for (int k = 0; k < repeats; ++k) {
    const EdgeDofs dofs = edge_dofs(context, shape, boxes, 1);  // anew, for it keeps its potentials
    const System system = curl_curl(dofs);
    auto u = allocate_vector(dofs), product = u;
    const SolveResult result = cycle == 0 ? solve(*system.K, system.f, u, {.rtol = rtol})
                                          : solve_with_ams(dofs, system, cycle, u);
    system.K->apply(u, product);
    if (!(norm(system.f - product) <= 1.01 * rtol * norm(system.f))) {
      throw Error(name + " has not converged");
    }
    const double seconds = result.setup_seconds + result.solve_seconds;
    if (seconds >= least) continue;
    least = seconds;
    best = {name,
            {{"dofs", static_cast<double>(dofs.ndofs())},
             {"iterations", result.iterations},
             {"setup_s", result.setup_seconds},
             {"total_s", seconds}}};
  }
  return best;
}

void run_all(const Context& context, const Options& options) {
  if (context.communicator().size() > 1 || context.space().concurrency() > 1) {
    throw InputError("this comparison is on one core; set OMP_NUM_THREADS=1, and use one rank");
  }
  std::vector<FigureRow> rows;
  for (const auto& [shape, n] : {std::pair(Shape::tetrahedron, 52), {Shape::hexahedron, 69}}) {
    for (const int cycle : {0, 1, 13, 14}) {
      const std::string row = std::string(name(shape)) +
                              (cycle == 0 ? "/Cementite" : "/AMS cycle " + std::to_string(cycle));
      if (!std::regex_search(row, options.cases)) continue;
      const int boxes = std::max(4, static_cast<int>(std::lround(n * options.scale)));
      print_row(rows.emplace_back(measure(context, row, shape, boxes, cycle, options.repeats)),
                options.json);
    }
  }
  if (rows.empty()) throw InputError("--cases matches no row, such as tetrahedron/Cementite");
  write_rows(rows, context.device_name(), 1, options.json);
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const benchmark::Program program{"benchmark_ams",
                                   "Times curl-curl solves on one core, beside hypre's AMS.",
                                   {.scale = 1, .repeats = 3}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(library_version()));
  if (options.exit_status) return *options.exit_status;
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  const int status = run(argc, argv, [&](auto& context) { benchmark::run_all(context, options); });
  HYPRE_Finalize();
  MPI_Finalize();
  return status;
}
