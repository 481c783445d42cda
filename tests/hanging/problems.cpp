#include "hanging/problems.hpp"

#include <complex>

#include "dofs/meshes.hpp"

namespace cementite::test {
namespace {

struct Interfaces {
  InterfaceTerms terms;

  template <class Interface, class Matrix>
  KOKKOS_FUNCTION void operator()(const Interface& facet, Matrix& Ke) const {
    for (const auto& qp : facet.quadrature_points()) {
      for (auto i : facet.test_functions()) {
        const double jump_v = qp.shape_value_jump(i);
        const double flux_v = dot(qp.shape_gradient_average(i), qp.normal());
        for (auto j : facet.trial_functions()) {
          const double jump_u = qp.shape_value_jump(j);
          const double flux_u = dot(qp.shape_gradient_average(j), qp.normal());
          const double here =
              qp.here().shape_value(i) * dot(qp.here().shape_gradient(j), qp.normal());
          Ke(i, j) += (terms.jumps * jump_u * jump_v +
                       terms.fluxes * (jump_v * flux_u + jump_u * flux_v) + terms.here * here) *
                      qp.dV();
        }
      }
    }
  }
};

struct Step {
  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.position()[0] > 0 ? 1 : 0;
  }
};

template <class Action>
void with_scalar_type(const DofHandlerBase& dofs, const Action& action) {
  if (dofs.grid().dimension() == 2) return action(AnyDofs<2, 1>(dofs));
  action(ScalarDofs(dofs));
}

MeshData with_boundary(MeshData mesh) {
  mesh.facet_sets["boundary"] = Topology(GridBase(context(), mesh)).boundary_facets();
  return mesh;
}

}  // namespace

GridBase refined_where(const GridBase& grid, const std::function<bool(const Vec<3>&)>& test) {
  const MeshData mesh = grid.to_host();
  const int dim = grid.dimension();
  std::vector<Mark> marks;
  for (const auto nodes : nodes_by_cell(mesh)) {
    Vec<3> center{};
    for (const Index node : nodes) {
      for (int d = 0; d < dim; ++d) center[d] += mesh.coordinates[node * dim + d] / nodes.size();
    }
    marks.push_back(test(center) ? Mark::refine : Mark::keep);
  }
  return detail::adapted(grid, CellData<Mark>(grid, marks));
}

GridBase refined_at_random(GridBase grid, int rounds, int one_in) {
  for (int round = 0; round < rounds; ++round) {
    grid = refined_where(grid, [&](const Vec<3>& x) {
      const double noise = 1e3 * std::sin(1 + 127.1 * x[0] + 311.7 * x[1] + 74.7 * x[2]);
      return one_in * (noise - std::floor(noise)) < 1;
    });
  }
  EXPECT_TRUE(has_hanging_nodes(grid));
  return grid;
}

GridBase scrambled_box(const Context& parts, Shape shape, Index n) {
  if (parts.communicator().rank() > 0) return {parts, MeshData{}};
  return {parts, with_boundary(scrambled(generate_grid(context(), shape, {n}).to_host()))};
}

GridBase bounded_fixture(const Context& parts, const std::string& name,
                         const PartitionOptions& options) {
  if (parts.communicator().rank() > 0) return {parts, MeshData{}, options};
  return {parts, with_boundary(read_mesh(data_path("meshes/" + name))), options};
}

void conduct(const DofHandlerBase& dofs, double source, CsrMatrix<double>& K, Vector<double>& f) {
  with_scalar_type(dofs, [&](const auto& typed) {
    Assembler(typed).assemble(physics::Conduction{.source = source}, K, f);
  });
}

void add_interfaces(const DofHandlerBase& dofs, const InterfaceTerms& terms, CsrMatrix<double>& K,
                    const std::vector<FacetIndex>* facets) {
  with_scalar_type(dofs, [&](const auto& typed) {
    (facets != nullptr ? InterfaceAssembler(typed, *facets) : InterfaceAssembler(typed))
        .add(Interfaces{terms}, K);
  });
}

Projected<double> project_step(const L2Projector& projector, const ScalarDofs& dofs) {
  return projector.project(dofs, Step{});
}

std::function<double(const Vec<3>&)> harmonic(int degree, int dim) {
  const Vec<3> a = dim == 2 ? Vec<3>{0.6, 0.8, 0} : Vec<3>{2, 3, 6} / 7.0;
  const Vec<3> b = dim == 2 ? Vec<3>{-0.8, 0.6, 0} : Vec<3>{3, -6, 2} / 7.0;
  return [=](const Vec<3>& x) {
    return std::pow(std::complex(0.3 + dot(a, x), 0.2 + dot(b, x)), degree).real();
  };
}

Vector<double> interpolant(const DofHandlerBase& dofs, const detail::PrescribedValue& value) {
  auto u = allocate_vector(dofs);
  interpolate(dofs, "u", value, u);
  return u;
}

double form(const CsrMatrix<double>& K, const Vector<double>& x, const Vector<double>& y) {
  Vector<double> product(y.map());
  K.apply(y, product);
  return dot(x, product);
}

double largest_difference(Vector<double> a, const Vector<double>& b) {
  axpby(-1, b, 1, a);
  return detail::largest_magnitude(a);
}

}  // namespace cementite::test
