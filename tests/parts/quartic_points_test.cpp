// Checkpoints of point data from before the default rule on tetrahedra had positive weights.

#include "parts/quartic_points.hpp"

#include "parts/parts.hpp"

namespace cementite::test {
namespace {

constexpr const char* released = "checkpoint-v1-keast.ckpt";

// 0 where a point has its own mark, and else 1 / dV, so that its integral counts the wrong ones.
struct WrongMark {
  PointDataView<const Mark> marks;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    const Mark right = MarkAt{}(cell, qp), found = marks.committed(qp);
    const bool same = norm(found.position - right.position) < 1e-14 && found.cell == right.cell &&
                      found.point == right.point;
    return same ? 0 : 1 / qp.dV();
  }
};

// The load sums to the number of wrong marks.
struct WrongMarkLoad {
  WrongMark wrong;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) fe(i) += wrong(cell, qp) * qp.shape_value(i) * qp.dV();
    }
  }
};

struct HeightOfMark {
  KOKKOS_FUNCTION double operator()(const Mark& mark) const { return mark.position[2]; }
};

int in_tetrahedron(const PointData<Mark>& marks) {
  return static_cast<int>(marks.quadrature().at(Shape::tetrahedron).size());
}

TEST(QuarticPoints, OfTheEarlierDefaultComeBackWhole) {
  on_parts(2, [](const Context& parts) {
    const SharedFolder folder(parts);
    for (const bool mixed : {false, true}) {
      const QuadraticDofs dofs = separate_cells(parts, mixed);
      const std::string name = mixed ? "mixed, default" : "default";
      std::filesystem::path path = data_path(released);
      for (int generation = 0; generation < 2; ++generation) {  // the second reads the first's file
        PointData<Mark> marks(Assembler{dofs});
        const WrongMark wrong{marks.view()};
        EXPECT_NEAR(integrate(dofs, wrong), 3 * 14 + (mixed ? 27 : 0), 1e-9);
        Restart(parts, path).read(name, marks);
        EXPECT_EQ(in_tetrahedron(marks), 11);
        EXPECT_EQ(marks.n_points(), mixed ? 27 : 11);
        EXPECT_EQ(integrate(dofs, wrong, marks.quadrature()), 0);

        const std::vector<Mark> on_host = marks.to_host();
        EXPECT_EQ(std::ssize(on_host), dofs.grid().n_cells() * marks.n_points());
        for (Index cell = 0; cell < dofs.grid().n_cells(); ++cell) {
          const Mark& last = on_host.at(cell * marks.n_points() + 10);
          EXPECT_EQ(last.cell, dofs.grid().global_cell(cell));
          EXPECT_EQ(last.point, 10);
        }
        const auto height = L2Projector(dofs.grid()).project(marks, HeightOfMark{});
        EXPECT_NEAR(sum(height.values), mixed ? 7 : 3, 1e-8);

        Checkpoint again(parts);
        again.add(name, marks);
        again.write(path = folder / "again");
      }
    }
  });
}

TEST(QuarticPoints, OfTheEarlierDefaultAreReadOnlyAtTheirOwnPoints) {
  for (const bool mixed : {false, true}) {
    const QuadraticDofs dofs = separate_cells(context(), mixed);
    const Assembler cells(dofs);
    PointData<Mark> marks(cells), unread(cells);
    const WrongMarkLoad routine{{marks.view()}};
    Restart(context(), data_path(released)).read(mixed ? "mixed, default" : "default", marks);

    auto f = allocate_vector(dofs);
    const std::vector<std::string> cure{"11 points", "14 other", "quadrature()"};
    expect_error<InputError>([&] { cells.assemble(routine, f); }, cure);
    expect_error<InputError>([&] { integrate(dofs, routine.wrong); }, cure);
    const Assembler cured(dofs, marks.quadrature());
    cured.assemble(routine, f);
    EXPECT_EQ(norm(f), 0);
    expect_error<InputError>([&] { cured.assemble(WrongMarkLoad{{unread.view()}}, f); },
                             {"14 points", "11 other"});
  }
}

TEST(QuarticPoints, OfThePositiveRuleKeepIt) {
  const SharedFolder folder(context());
  write_quartic_points(context(), folder / "new");
  for (const bool mixed : {false, true}) {
    const QuadraticDofs dofs = separate_cells(context(), mixed);
    const std::string start = mixed ? "mixed, " : "";
    const auto expect_positive = [&](const Restart& restart, const char* name, auto& marks) {
      restart.read(start + name, marks);
      EXPECT_EQ(in_tetrahedron(marks), 14) << start << name;
      EXPECT_EQ(integrate(dofs, WrongMark{marks.view()}, marks.quadrature()), 0) << start << name;
    };
    const Restart old_file(context(), data_path(released)), new_file(context(), folder / "new");
    PointData<Mark> chosen(Assembler(dofs, PositiveQuartic{}));
    expect_positive(old_file, "chosen", chosen);
    expect_positive(new_file, "chosen", chosen);

    PointData<Mark> marks(Assembler{dofs});
    expect_positive(new_file, "default", marks);
    old_file.read(start + "default", marks);
    expect_positive(new_file, "default", marks);

    // With the hexahedron, the two have as many points a cell.
    PointData<Mark> keast(Assembler(dofs, QuadratureRule<4>{}));
    expect_error<InputError>([&] { new_file.read(start + "chosen", keast); }, {"Witherden"});
  }
}

}  // namespace
}  // namespace cementite::test
