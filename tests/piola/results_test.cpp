// Edge and face fields in views, point loads, output and checkpoints.

#include "cementite/fem/io/vtu/vtk_packer.hpp"
#include "piola/spaces.hpp"

namespace cementite::test {
namespace {

struct ViewErrors {
  EdgeFieldView<> edges;
  FaceFieldView<> faces;
  VectorView<const double> u, rotation;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<2> operator()(const Cell&, const Point& qp) const {
    const double of_views =
        norm(qp.function_value(edges) - qp.function_value(u, field<0>)) +
        norm(qp.function_curl(edges) - qp.function_curl(u, field<0>)) +
        norm(qp.function_value(faces) - qp.function_value(u, field<1>)) +
        abs(qp.function_divergence(faces) - qp.function_divergence(u, field<1>));
    return {of_views, norm(qp.function_curl(rotation, field<2>) - Vec<3>{2, 0, 1})};
  }
};

TEST(VectorResults, ViewsAndNodalCurlsAgreeWithTheFields) {
  const DofHandler dofs(scrambled_box<3>(context(), Shape::hexahedron, 2, true),
                        Field{"E", Nedelec<2>{}}, Field{"q", RaviartThomas<2>{}},
                        Field{"v", Lagrange<2, 3>{}});
  Vector<double> u = random_dofs(dofs), rotation = u;
  interpolate(
      dofs, "v",
      [](const Vec<3>& x) {
        return Vec<3>{0, x[0] - x[2], x[1]};
      },
      rotation);
  const Vec<2> errors =
      integrate(dofs, ViewErrors{{dofs, u, "E"}, {dofs, u, "q"}, u.view(), rotation.view()});
  EXPECT_LT(errors[0], 1e-11);
  EXPECT_LT(errors[1], 1e-12);
}

TEST(VectorResults, APointLoadIsTheTransposeOfAProbe) {
  const Edges<2> dofs(scrambled_box<2>(context(), Shape::triangle, 3, true),
                      Field{"u", AnyNedelec{3}});
  const Vector<double> u = random_dofs(dofs);
  const Vec<2> x{0.4, 0.7}, dipole{2, -3};
  auto f = allocate_vector(dofs);
  add_point_load(dofs, "u", x, dipole, f);
  const Vec<2> value = Probes(dofs.grid(), std::vector{x}).values<Vec<2>>(dofs, u)[0];
  EXPECT_NEAR(dot(f, u), dot(value, dipole), 1e-11);
}

TEST(VectorResults, OutputHasTheVectorsAtEachCellsOwnPoints) {
  for (const Shape shape : {simplex<3>, box<3>}) {
    const auto grid = scrambled_box<3>(context(), shape, 2);
    const Faces<3> dofs(grid, Field{"q", AnyRaviartThomas{2}});
    const auto exact = [](const Vec<3>& x) { return Vec<3>{x[1], 2 * x[0] - x[2], 1 + x[2]}; };
    auto u = allocate_vector(dofs);
    interpolate(dofs, "q", exact, u);
    VtuFile file(dofs);
    file.add_solution(u);
    const detail::VtkPiece piece = detail::vtk_piece(file);
    const auto* points = static_cast<const Vec<3>*>(piece.points.values.get());
    const auto* values = static_cast<const Vec<3>*>(piece.point_data.at(0).values.get());
    ASSERT_EQ(piece.point_data[0].n_components, 3);
    const int count = grid.n_cells() * (shape == Shape::tetrahedron ? 10 : 27);
    ASSERT_EQ(piece.points.bytes().size(), count * sizeof(Vec<3>));
    for (int k = 0; k < count; ++k) EXPECT_LT(norm(values[k] - exact(points[k])), 1e-12);
  }
}

// The stored file holds the interpolants of SmoothField, so it fixes what each dof means.
TEST(VectorResults, AStoredCheckpointOpensOnAnyNumberOfParts) {
  for (const int count : {1, 3}) {
    on_parts(count, [](const Context& parts) {
      const SharedFolder folder(parts);
      Checkpoint checkpoint(parts);
      const auto each_solution = [&](const auto& action) {
        for (const std::string mesh : {"tet", "hex", "tri", "quad"}) {
          const GridBase grid = read_grid(parts, data_path("cavity/" + mesh + ".msh"));
          const auto with = [&]<int Dim>(const Cells<Dim>& cells, auto interpolation) {
            const DofHandler dofs(cells, Field{"u", interpolation});
            auto u = allocate_vector(dofs);
            interpolate(
                dofs, "u", [](const Vec<Dim>& x) { return SmoothField{}(x); }, u);
            action(detail::text(mesh, ' ', name(interpolation.family)), dofs, u);
          };
          const auto all = [&](const auto& cells, int order) {
            with(cells, AnyNedelec{order});
            with(cells, AnyRaviartThomas{order});
            if (mesh[0] == 't') with(cells, AnyBrezziDouglasMarini{order});
          };
          grid.dimension() == 2 ? all(Cells<2>(grid), 3) : all(Cells<3>(grid), 3);
        }
      };
      each_solution(
          [&](const auto& key, const auto& dofs, const auto& u) { checkpoint.add(key, dofs, u); });
      checkpoint.write(folder / "new.ckpt");
      for (const auto& path : {folder / "new.ckpt", data_path("checkpoint-v2-moments.ckpt")}) {
        const Restart restart(parts, path);
        each_solution([&](const auto& key, const auto& dofs, const auto& u) {
          auto stored = allocate_vector(dofs);
          restart.read(key, dofs, stored);
          EXPECT_LT(norm(stored - u), 1e-13 * norm(u)) << key;
        });
      }
    });
  }
}

}  // namespace
}  // namespace cementite::test
