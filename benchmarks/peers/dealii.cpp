// The benchmark's linear elements in deal.II: K and f on one core, with one triangle of Ke
// computed and mirrored.

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_simplex_p.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/sparse_matrix.h>

#include "../peers.hpp"

namespace benchmark {
namespace {

using namespace dealii;

void assemble(const DoFHandler<3>& dofs, FEValues<3>& values, SparseMatrix<double>& K,
              Vector<double>& f) {
  const unsigned n = values.dofs_per_cell;
  FullMatrix<double> Ke(n, n);
  Vector<double> fe(n);
  std::vector<types::global_dof_index> numbers(n);
  K = 0;
  f = 0;
  for (const auto& cell : dofs.active_cell_iterators()) {
    values.reinit(cell);
    Ke = 0;
    fe = 0;
    for (const unsigned q : values.quadrature_point_indices()) {
      for (unsigned i = 0; i < n; ++i) {
        fe(i) += values.shape_value(i, q) * values.JxW(q);
        const Tensor<1, 3> test = values.shape_grad(i, q) * values.JxW(q);
        for (unsigned j = i; j < n; ++j) Ke(i, j) += test * values.shape_grad(j, q);
      }
    }
    for (unsigned i = 0; i < n; ++i) {
      for (unsigned j = 0; j < i; ++j) Ke(i, j) = Ke(j, i);
    }
    cell->get_dof_indices(numbers);
    K.add(numbers, Ke);
    f.add(numbers, fe);
  }
}

Measurement measure_element(const Problem& problem, const FiniteElement<3>& element,
                            const Quadrature<3>& rule) {
  Triangulation<3> grid;
  if (problem.tetrahedra) {
    GridGenerator::subdivided_hyper_cube_with_simplices(grid, problem.boxes, -1, 1);
  } else {
    GridGenerator::subdivided_hyper_cube(grid, problem.boxes, -1, 1);
  }
  GridTools::transform(
      [](Point<3> x) {
        distort(&x[0]);
        return x;
      },
      grid);
  DoFHandler<3> dofs(grid);
  dofs.distribute_dofs(element);
  DynamicSparsityPattern entries(dofs.n_dofs());
  DoFTools::make_sparsity_pattern(dofs, entries);
  SparsityPattern pattern;
  pattern.copy_from(entries);
  SparseMatrix<double> K(pattern);
  Vector<double> f(dofs.n_dofs());
  FEValues<3> values(element.reference_cell().get_default_linear_mapping<3>(), element, rule,
                     update_values | update_gradients | update_JxW_values);
  assemble(dofs, values, K, f);

  Vector<double> u(dofs.n_dofs());
  const Point<3> gradient(field_gradient[0][0], field_gradient[0][1], field_gradient[0][2]);
  for (const auto& cell : dofs.active_cell_iterators()) {
    for (const unsigned v : cell->vertex_indices()) {
      u[cell->vertex_dof_index(v, 0)] = gradient * cell->vertex(v);
    }
  }
  Measurement m{problem.name, "deal.II, on a core"};
  m.work = grid.n_active_cells();
  m.error = checked(m.name + " " + m.variant,
                    std::abs(K.matrix_norm_square(u) / exact_energy(false) - 1) +
                        std::abs(f.l1_norm() / cube_volume - 1),
                    1e-9);
  m.seconds = time_steps(problem.repeats, [&] { assemble(dofs, values, K, f); });
  return m;
}

std::vector<Measurement> measure(const Problem& problem) {
  if (problem.order != 1 || problem.edges || problem.elasticity ||
      problem.task != Problem::reassembly)
    return {};
  MultithreadInfo::set_thread_limit(1);
  if (problem.tetrahedra) return {measure_element(problem, FE_SimplexP<3>(1), QGaussSimplex<3>(1))};
  return {measure_element(problem, FE_Q<3>(1), QGauss<3>(2))};
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) { return benchmark::answer(argc, argv, benchmark::measure); }
