// benchmark_parts: scaling, overlap and exchanges, on the ranks or logical devices it is given.

#include <sys/resource.h>

#include <algorithm>
#include <cementite.hpp>
#include <cementite/fem/solvers/petsc/petsc.hpp>
#include <cementite/parallel/halo/halo_context.hpp>
#include <chrono>
#include <thread>

#include "../options.hpp"
#include "figures.hpp"

namespace benchmark {

using namespace cementite;

#include "tutorial_routine.hpp"

// A tangent and a residual, which cannot be worked out on the rim before the ghosts of u have come.
struct Tangent {
  VectorView<const double> u;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double weight = (1 + qp.function_value(u)) * qp.dV();
      for (auto i : cell.test_functions()) {
        fe(i) += weight * qp.shape_value(i);
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += weight * dot(qp.shape_gradient(i), qp.shape_gradient(j));
        }
      }
    }
  }
};

struct Diffusion {
  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, double, const Vec<3>& grad) const {
    return Flux{Absent{}, grad};
  }
};

namespace {

using Figures = std::vector<std::pair<std::string, double>>;
using Dofs = DofHandler<Grid<Hexahedron>, Lagrange<1>>;

template <class Work>
double seconds_of(const Context& context, const Work& work) {
  context.fence();
  static_cast<void>(context.communicator().sum(0.0));
  const auto start = std::chrono::steady_clock::now();
  work();
  context.fence();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return context.communicator().max(time.count());
}

// Of the slowest part, after a warm-up.
template <class Work>
double median_seconds(const Context& context, int repeats, const Work& work) {
  work();
  std::vector<double> times(repeats);
  for (double& time : times) time = seconds_of(context, work);
  return median(times);
}

// A cube of n^3 cells for each part, in a box that is as near a cube as can be.
std::array<Index, 3> cube_for_each(Index n, int n_parts) {
  std::array<Index, 3> counts{n, n, n};
  for (int factor = n_parts; factor > 1; --factor) {
    const auto is_prime = [&] {
      int divisor = 2;
      while (factor % divisor != 0) ++divisor;
      return divisor == factor;
    };
    for (; n_parts % factor == 0 && is_prime(); n_parts /= factor) {
      *std::min_element(counts.rbegin(), counts.rend()) *= factor;
    }
  }
  return counts;
}

struct Poisson {
  Poisson(const Context& context, const std::array<Index, 3>& n)
      : dofs(generate_grid<Hexahedron>(context, n, {0, 0, 0}, {1.0 * n[0], 1.0 * n[1], 1.0 * n[2]}),
             Field{"u", Lagrange<1>{}}),
        cells(dofs),
        K(allocate_matrix(dofs)),
        f(allocate_vector(dofs)) {
    assemble();
    const double volume = 1.0 * n[0] * n[1] * n[2];
    if (std::abs(sum(f) - volume) > 1e-9 * volume) throw Error("f does not sum to the volume");
  }

  void assemble() { cells.assemble(Heat{}, K, f); }

  void constrain() {
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, 1.0});
    apply(constraints, K, f);
  }

  Dofs dofs;
  Assembler<Dofs> cells;
  CsrMatrix<double> K;
  Vector<double> f;
};

// One problem, whatever the number of parts. It comes first, as the peak of memory never falls.
Figures strong(const Context& context, Index n, int) {
  std::optional<Poisson> problem;
  const double setup = seconds_of(context, [&] {
    problem.emplace(context, std::array<Index, 3>{2 * n, 2 * n, 2 * n}).constrain();
  });
  auto u = allocate_vector(problem.value().dofs);
  const SolveResult result = solve(problem.value().K, problem.value().f, u,
                                   {.rtol = 1e-8, .preconditioner = Preconditioning::amg});
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const Communicator& ranks = context.communicator();
  return {{"to_matrix_s", setup},
          {"amg_setup_s", ranks.max(result.setup_seconds)},
          {"solve_s", ranks.max(result.solve_seconds)},
          {"iterations", result.iterations},
          {"host_MB_per_process", ranks.max(static_cast<double>(usage.ru_maxrss) / 1024)}};
}

// The three take turns, so that a machine whose speed drifts favours none. "Apart" is a problem of
// its own on each part at once: what the machine itself loses with all of them busy.
Figures weak(const Context& context, Index n, int repeats) {
  const Communicator& ranks = context.communicator();
  Poisson own(Context(Communicator()), {n, n, n});
  Poisson shared(context, cube_for_each(n, ranks.size()));
  const auto assemble_own = [&] {
    own.assemble();
    own.dofs.context().fence();
  };
  std::vector<double> alone, apart, together;
  for (int k = 0; k < repeats; ++k) {
    apart.push_back(seconds_of(context, assemble_own));
    together.push_back(seconds_of(context, [&] { shared.assemble(); }));
    // The others sleep, since waiting in MPI keeps a core busy.
    if (ranks.rank() > 0) std::this_thread::sleep_for(std::chrono::duration<double>(apart.back()));
    alone.push_back(
        ranks.max(ranks.rank() == 0 ? seconds_of(own.dofs.context(), assemble_own) : 0));
  }
  return {{"alone_ms", 1e3 * median(alone)},
          {"apart_ms", 1e3 * median(apart)},
          {"together_ms", 1e3 * median(together)},
          {"efficiency", median(alone) / median(together)}};
}

// Both with Jacobi. PETSc is not charged for its copy of the system. Each repeat has a new matrix
// too, so that both solve with memory of the same age.
Figures conjugate_gradients(const Context& context, Index n, int repeats) {
  const bool with_petsc = detail::objection_to_petsc().empty() &&
                          Communicator::launched().size() == context.communicator().size();
  std::vector<double> ours, theirs;
  Figures figures;
  for (int k = 0; k < repeats; ++k) {
    Poisson problem(context, cube_for_each(n, context.communicator().size()));
    problem.constrain();
    auto u = allocate_vector(problem.dofs);
    SolveResult result;
    ours.push_back(seconds_of(context, [&] {
      result =
          solve(problem.K, problem.f, u,
                {.solver = Solver::cg, .rtol = 1e-8, .preconditioner = Preconditioning::jacobi});
    }));
    figures = {{"iterations", result.iterations}, {"ours_s", median(ours)}};
    if (!with_petsc) continue;
    u.fill(0);
    const auto peer = detail::solve_with_petsc(problem.K, problem.f, u,
                                               {{"-ksp_type", "cg", "-pc_type", "jacobi"}, 1e-8});
    theirs.push_back(context.communicator().max(peer.setup_seconds + peer.solve_seconds));
    figures.insert(figures.end(),
                   {{"petsc_iterations", peer.iterations}, {"petsc_s", median(theirs)}});
  }
  return figures;
}

// A step is delayed by half of what one part's work takes on its own.
template <class MakeStep>
Figures overlap(const Context& context, Index n, int repeats, const MakeStep& make_step) {
  constexpr int batch = 10;  // so that the clock's own waits count little
  const auto time = [&](const Context& where, const std::function<void()>& step) {
    return median_seconds(where, repeats,
                          [&] {
                            for (int k = 0; k < batch; ++k) step();
                          }) /
           batch;
  };
  const Communicator& ranks = context.communicator();
  double interior = 0;
  if (ranks.rank() == 0) {
    Poisson own(Context(Communicator()), {n, n, n});
    interior = time(own.dofs.context(), make_step(own));
  }
  interior = ranks.max(interior);
  Poisson shared(context, cube_for_each(n, ranks.size()));
  const std::function<void()> step = make_step(shared);
  const double prompt = time(context, step);
  double& delay = detail::halo_context(context).endpoint.faults.transfer_delay;
  delay = interior / 2;
  const double late = time(context, step);
  const double bare = time(context, [&] { shared.f.update_ghosts(); });
  delay = 0;
  return {{"interior_ms", 1e3 * interior},
          {"step_ms", 1e3 * prompt},
          {"delayed_step_ms", 1e3 * late},
          {"delayed_exchange_ms", 1e3 * bare},
          {"growth_of_delay", (late - prompt) / (interior / 2)}};
}

Figures overlap_assembly(const Context& context, Index n, int repeats) {
  return overlap(context, n, repeats, [](Poisson& problem) -> std::function<void()> {
    return [&problem, u = allocate_vector(problem.dofs)] {
      problem.cells.assemble(Tangent{u.view()}, problem.K, problem.f);
    };
  });
}

Figures overlap_matrix(const Context& context, Index n, int repeats) {
  return overlap(context, n, repeats, [](Poisson& problem) -> std::function<void()> {
    return [&problem, x = problem.f] { problem.K.apply(x, problem.f); };
  });
}

Figures overlap_matrix_free(const Context& context, Index n, int repeats) {
  return overlap(context, n, repeats, [](Poisson& problem) -> std::function<void()> {
    const auto A = std::make_shared<MatrixFree<double>>(problem.dofs, Diffusion{});
    return [&problem, A, x = problem.f] { A->apply(x, problem.f); };
  });
}

// Pack, transfer and unpack, of one ghost and of a vector's; and a sum over all parts.
Figures exchange(const Context& context, Index n, int repeats) {
  const Communicator& ranks = context.communicator();
  const Poisson shared(context, cube_for_each(n, ranks.size()));
  const Vector<double> one(std::make_shared<IndexMap>(
      context, 1, std::vector<GlobalIndex>{(ranks.rank() + 1) % ranks.size()}));
  const auto microseconds = [&](const auto& work) {
    return 1e4 * median_seconds(context, repeats, [&] {
             for (int k = 0; k < 100; ++k) work();
           });
  };
  return {{"one_ghost_us", microseconds([&] { one.update_ghosts(); })},
          {"most_ghosts", ranks.max(shared.dofs.map()->n_ghosts())},
          {"vector_us", microseconds([&] { shared.f.update_ghosts(); })},
          {"sum_us", microseconds([&] { static_cast<void>(sum(one)); })}};
}

void run_all(const Context& context, const Options& options) {
  struct Case {
    const char* name;
    Figures (*measure)(const Context&, Index, int);
    bool needs_parts = false;
  };
  const Case cases[] = {{"strong", strong},
                        {"weak", weak},
                        {"cg", conjugate_gradients},
                        {"overlap/assembly", overlap_assembly, true},
                        {"overlap/matrix", overlap_matrix, true},
                        {"overlap/matrix-free", overlap_matrix_free, true},
                        {"exchange", exchange, true}};
  const Communicator& ranks = context.communicator();
  const auto n = std::max<Index>(2, static_cast<Index>(128 * options.scale));
  check_json_file(options.json);
  std::vector<FigureRow> rows;
  for (const Case& one : cases) {
    if (!std::regex_search(one.name, options.cases) || (one.needs_parts && ranks.size() == 1))
      continue;
    rows.push_back({one.name, one.measure(context, n, options.repeats)});
    if (ranks.rank() == 0) print_row(rows.back(), options.json);
  }
  if (rows.empty()) {
    throw InputError(
        "--cases matches none of strong, weak and cg, or on several parts overlap and exchange");
  }
  if (ranks.rank() == 0) write_rows(rows, context.device_name(), ranks.size(), options.json);
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const benchmark::Program program{"benchmark_parts",
                                   "Times work on several parts of 128^3 cells each. Start it with "
                                   "mpirun, or set CEMENTITE_DEVICES.",
                                   {.scale = cementite::on_gpu ? 1 : 0.5, .repeats = 11}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(cementite::library_version()));
  if (options.exit_status) return *options.exit_status;
  return cementite::run(argc, argv, [&](auto& context) { benchmark::run_all(context, options); });
}
