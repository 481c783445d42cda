// The tutorial's problem in three more ways: assembled by a CUDA kernel of our own, kept as element
// matrices that are never summed, and handed to the host for a solve with Eigen.

#include <Eigen/SparseCholesky>
#include <cementite.hpp>
#include <cementite/fem/solvers/eigen.hpp>
#include <cmath>
#include <cstdio>

#include "../usage.hpp"

using namespace cementite;

struct Heat {
  double k = 1;
  double source = 1;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += source * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += k * dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

// The cells of one colour share no node, so their threads need no atomic additions.
template <class Cells>
__global__ void assemble_color(Cells cells, const Index* color, Index size, Heat heat,
                               MatrixView<double> K, VectorView<double> f) {
  for (Index k = blockIdx.x * blockDim.x + threadIdx.x; k < size; k += gridDim.x * blockDim.x) {
    const auto cell = cells[color[k]];
    ElementMatrix<typename Cells::Values> Ke;
    ElementVector<typename Cells::Values> fe;
    heat(cell, Ke, fe);
    add_cell(cell, Ke, fe, K, f, Addition::plain);
  }
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
}

void driver(Context& ctx) {
  auto grid = generate_grid<Hexahedron>(ctx, {20, 20, 20});
  DofHandler dh(grid, Field{"u", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, 1.0});
  const SolverOptions options{.solver = Solver::cg, .rtol = 1e-12};

  // Our kernel goes on the context's stream, so that it runs in order with the library's.
  auto K = allocate_matrix(dh, ch);
  auto f = allocate_vector(dh);
  const auto list = allocate_array<Index>(ctx, "cells of a colour", grid.n_cells());
  const auto cells = cells_view<Hexahedron>(dh);
  for (const auto& color : create_coloring(grid)) {
    const auto size = static_cast<Index>(color.size());
    const cudaStream_t stream = cuda_stream(ctx);
    check(cudaMemcpyAsync(list.data(), color.data(), size * sizeof(Index), cudaMemcpyHostToDevice,
                          stream));
    assemble_color<<<4, 64, 0, stream>>>(cells, list.data(), size, Heat{}, K.view(), f.view());
    check(cudaGetLastError());
  }
  apply(ch, K, f);
  const double own = norm(solve(K, f, options));
  std::printf("own CUDA kernel:   |u| = %.8f\n", own);

  // Every Ke is stored, with no sparsity pattern and no colouring, and CG applies them one by one.
  auto load = allocate_vector(dh);
  const auto elements = Assembler(dh).element_matrices(Heat{}, load);
  const auto A = constrain(ch, elements, load);
  const double stored = norm(solve(A, load, options));
  std::printf("element matrices:  |u| = %.8f\n", stored);

  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors(to_eigen(K));
  if (factors.info() != Eigen::Success) throw SolverError("Eigen could not factorise K");
  const double host = norm(from_eigen(dh.map(), factors.solve(to_eigen(f))));
  std::printf("Eigen on the host: |u| = %.8f\n", host);

  if (!(std::abs(own - host) + std::abs(stored - host) < 1e-9 * host)) {
    throw Error("the three solutions differ");
  }
}

int main(int argc, char** argv) {
  const Usage usage{"cuda_kernel", "Solves one heat problem in three ways, and compares them."};
  return run(argc, argv, usage, driver);
}
