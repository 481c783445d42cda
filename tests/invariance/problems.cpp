#include "invariance/problems.hpp"

#include <map>

namespace cementite::test {
namespace {

struct Conduction {
  Material material;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double x = qp.position()[0];
      const double k = 3 * x > 1 && 3 * x < 2 ? material.middle : material.outer;
      for (auto i : cell.test_functions()) {
        fe(i) += material.source * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          const double gain =
              material.capacity * qp.shape_value(j) + material.velocity * qp.shape_gradient(j)[0];
          Ke(i, j) +=
              (k * dot(qp.shape_gradient(i), qp.shape_gradient(j)) + qp.shape_value(i) * gain) *
              qp.dV();
        }
      }
    }
  }
};

struct Convection {
  double h, ambient;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += h * ambient * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions())
          Ke(i, j) += h * qp.shape_value(i) * qp.shape_value(j) * qp.dV();
      }
    }
  }
};

struct Solid {
  double young, contrast;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += dot(Vec<2>{1, 1}, qp.shape_value(i)) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += young / (qp.position()[0] > 1 ? contrast : 1) *
                      ddot(qp.shape_symmetric_gradient(i), qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

}  // namespace

Plane square(const Context& parts, int nx, int ny) {
  return generate_grid<Quadrilateral>(parts, {nx, ny}, {0, 0}, {1, 1});
}

Scalars scalars(const Plane& grid, DofOrder order) { return {grid, order, {"u", {}}}; }

Plane two_squares(const Context& parts, int n, double x, double y) {
  MeshData mesh;
  mesh.kinds = {Shape::quadrilateral};
  std::map<std::pair<double, double>, Index> nodes;
  for (const Vec<2>& corner : {Vec<2>{0, 0}, Vec<2>{x, y}}) {
    for (int cell = 0; cell < n * n; ++cell) {
      for (const auto& [di, dj] : {std::pair{0, 0}, {1, 0}, {1, 1}, {0, 1}}) {
        const int i = cell % n + di;
        const int j = cell / n + dj;
        const std::pair at{corner[0] + 1.0 * i / n, corner[1] + 1.0 * j / n};
        const auto [node, is_new] = nodes.try_emplace(at, static_cast<Index>(nodes.size()));
        if (is_new) mesh.coordinates.insert(mesh.coordinates.end(), {at.first, at.second});
        mesh.cells.push_back(node->second);
      }
    }
  }
  Plane grid(parts, mesh);
  grid.add_facet_set("left", [](const Vec<2>& at) { return at[0] == 0; });
  return grid;
}

template <class T>
void conduct(const Scalars& dofs, const Material& material, CsrMatrix<T>& K, Vector<T>& f) {
  Assembler(dofs).assemble(Conduction{material}, K, f);
}

ElementMatrices<double> conduct_by_cells(const Scalars& dofs, Vector<double>& f) {
  return Assembler(dofs).element_matrices(Conduction{}, f);
}

template <class T>
void convect(const Scalars& dofs, const std::string& set, double h, double ambient, CsrMatrix<T>& K,
             Vector<T>& f) {
  FacetAssembler(dofs, set).add(Convection{h, ambient}, K, f);
}

void stiffen(const Vectors& dofs, double young, double contrast, CsrMatrix<double>& K,
             Vector<double>& f) {
  Assembler(dofs).assemble(Solid{young, contrast}, K, f);
}

template void conduct(const Scalars&, const Material&, CsrMatrix<float>&, Vector<float>&);
template void conduct(const Scalars&, const Material&, CsrMatrix<double>&, Vector<double>&);
template void convect(const Scalars&, const std::string&, double, double, CsrMatrix<float>&,
                      Vector<float>&);
template void convect(const Scalars&, const std::string&, double, double, CsrMatrix<double>&,
                      Vector<double>&);

}  // namespace cementite::test
