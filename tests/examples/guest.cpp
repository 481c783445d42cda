// A program that starts and ends MPI and Kokkos itself. Its first rank solves a problem alone, and
// the others share one.

#include <mpi.h>

#include <cementite.hpp>
#include <cementite/parallel/mpi.hpp>
#include <cstdio>

using namespace cementite;

struct Laplace {
  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, double, const Vec<1>& grad_u) const {
    return Flux{Absent{}, grad_u};
  }
};

// Of a straight line from 0 to 1, at 11 nodes.
double sum_of_solution(MPI_Comm comm) {
  const Context ctx(from_mpi(comm));
  const DofHandler dh(generate_grid<Line>(ctx, {10}), Field{"u", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 0.0});
  ch.add(Dirichlet{"u", "right", 1.0});
  auto K = allocate_matrix(dh, ch);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(routine_of(Laplace{}), K);
  apply(ch, K, f);
  return sum(solve(K, f));
}

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? 0 : 1, 0, &group);
  bool right = std::abs(sum_of_solution(group) - 5.5) < 1e-9;
  MPI_Comm_free(&group);
  right =
      std::abs(sum_of_solution(MPI_COMM_WORLD) - 5.5) < 1e-9 && right && Kokkos::is_initialized();
  Kokkos::finalize();
  return MPI_Finalize() == MPI_SUCCESS && right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
