// The transfer of solutions. Probes find points in each grid by their position, so they check the
// transfer without its links.

#include "transfer/adaptations.hpp"

namespace cementite::test {
namespace {

// Any function of the first grid must survive all rounds, since no grid is coarser than that one,
// and any function at all must survive refinement.
void expect_nested(const Context& parts, const MeshData& mesh, const std::vector<FieldInfo>& fields,
                   const PartitionOptions& partition = {}) {
  const auto points = inner_points(mesh);
  const GridBase first(parts, mesh, partition);
  const auto sample = [&](const Probes& probes, const Dofs& dofs, const Vector<double>& u) {
    std::vector<std::vector<double>> values;
    values.reserve(fields.size());
    for (const FieldInfo& field : fields) values.push_back(probes.values(dofs, u, field.name));
    return values;
  };
  const auto expect_same = [&](const auto& a, const auto& b) {
    for (std::size_t f = 0; f < fields.size(); ++f) {
      const double size = std::max(1.0, std::ranges::max(a[f]));
      EXPECT_LT(largest_gap(a[f], b[f]), 1e-9 * size) << fields[f].name;
    }
  };
  Dofs dofs(first, fields);
  Probes probes(first, points);
  auto carried = random_solution(dofs);
  const auto original = sample(probes, dofs, carried);
  for (const Round& round : random_rounds(first)) {
    const Dofs next(round.after, fields);
    const Probes next_probes(round.after, points);
    carried = transfer(dofs, carried, next);
    expect_same(original, sample(next_probes, next, carried));
    if (round.only_refines) {
      const auto u = random_solution(dofs);
      expect_same(sample(probes, dofs, u), sample(next_probes, next, transfer(dofs, u, next)));
    }
    dofs = next;
    probes = next_probes;
  }
}

void add_orders(std::vector<FieldInfo>& fields, Shape shape, Family family, int lowest) {
  for (int order = lowest; order <= Basis::max_order(shape, family); ++order) {
    const bool vector = order == 2 && detail::piola_of(family) == detail::Piola::none;
    fields.push_back({detail::text(name(family), order), family, order, vector ? 2 : 1});
  }
}

TEST(TransferSolution, KeepsNodalFieldsOfEveryOrder) {
  for (const CellKind kind : all_cell_kinds()) {
    if (kind.shape == Shape::pyramid) continue;  // their spaces are not nested
    const MeshData mesh = crooked_box(kind);
    std::vector<FieldInfo> fields;
    add_orders(fields, kind.shape, Family::lagrange, 1);
    add_orders(fields, kind.shape, Family::serendipity, 2);
    add_orders(fields, kind.shape, Family::discontinuous_lagrange, 0);
    on_one_and_three([&](const Context& parts) {
      SCOPED_TRACE(name(kind));
      expect_nested(parts, mesh, fields);
    });
  }
}

TEST(TransferSolution, KeepsEdgeAndFaceFields) {
  for (const CellKind kind : {CellKind(Shape::triangle, CellGeometry::quadratic),
                              CellKind(Shape::tetrahedron, CellGeometry::quadratic)}) {
    const MeshData mesh = crooked_box(kind);
    std::vector<FieldInfo> fields;
    for (const Family family :
         {Family::nedelec, Family::raviart_thomas, Family::brezzi_douglas_marini})
      add_orders(fields, kind.shape, family, 1);
    on_one_and_three([&](const Context& parts) {
      SCOPED_TRACE(name(kind));
      expect_nested(parts, mesh, fields);
    });
  }
}

// One part starts without cells, so whole regions move to it.
TEST(TransferSolution, FollowsCellsToOtherParts) {
  const MeshData triangles = crooked_box(Shape::triangle), cubes = crooked_box(Shape::hexahedron);
  on_parts(3, [&](const Context& parts) {
    const FieldInfo cubic{"u", Family::lagrange, 3, 2};
    expect_nested(parts, triangles, {cubic, {"e", Family::nedelec, 2}}, scattered());
    expect_nested(parts, cubes, {cubic}, scattered());
    EXPECT_GT(random_rounds(GridBase(parts, cubes, scattered()))[1].after.n_owned_cells(), 0);
  });
}

// [local dof]: the polynomial of the given degree.
Vector<double> polynomial_on(const DofHandlerBase& dofs, int degree) {
  const int dim = dofs.grid().dimension();
  const auto x = dofs.dof_coordinates();
  std::vector<double> values(dofs.map()->n_owned());
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = polynomial(&x[k * dim], dim, degree, 0);
  return {dofs.map(), values};
}

void expect_polynomial_kept(const GridBase& grid, const FieldInfo& from, const FieldInfo& to,
                            int degree) {
  for (const Round& round : random_rounds(grid)) {
    const Dofs before(round.before, {from}), after(round.after, {to});
    EXPECT_LT(largest_gap(transfer(before, polynomial_on(before, degree), after).to_host(),
                          polynomial_on(after, degree).to_host()),
              1e-11)
        << name(from.family) << ' ' << from.order << " to " << to.order;
  }
}

TEST(TransferSolution, KeepsPolynomialsWhereTheSpacesAreNotNested) {
  const MeshData hybrid = hybrid_mesh(), pyramids = crooked_box(Shape::pyramid);
  const MeshData triangles = crooked_box(Shape::triangle);
  on_one_and_three([&](const Context& parts) {
    const FieldInfo linear{"u"}, quadratic{"u", Family::lagrange, 2};
    const FieldInfo broken{"u", Family::discontinuous_lagrange, 1};
    expect_polynomial_kept(GridBase(parts, hybrid), linear, quadratic, 1);
    expect_polynomial_kept(GridBase(parts, hybrid), quadratic, linear, 1);
    expect_polynomial_kept(GridBase(parts, pyramids), linear, linear, 1);
    expect_polynomial_kept(GridBase(parts, pyramids), broken, broken, 1);
    for (const Family family : {Family::crouzeix_raviart, Family::bubble_enriched_lagrange})
      expect_polynomial_kept(GridBase(parts, triangles), {"u", family}, {"u", family}, 1);
    const FieldInfo on_half{"u", Family::lagrange, 3, 1, "half"};
    expect_polynomial_kept(GridBase(parts, triangles), on_half, on_half, 3);
    expect_polynomial_kept(GridBase(parts, triangles), quadratic, on_half, 2);
  });
}

TEST(TransferSolution, LeavesHangingNodesContinuousAfterCoarsening) {
  const MeshData mesh = crooked_box(Shape::quadrilateral);
  on_one_and_three([&](const Context& parts) {
    for (const Round& round : random_rounds(GridBase(parts, mesh))) {
      const Dofs before(round.before, {{"u", Family::lagrange, 2}});
      const Dofs after(round.after, before.fields());
      auto u = transfer(before, random_solution(before), after);
      const auto transferred = u.to_host();
      apply(ConstraintHandler(after), u);
      EXPECT_LT(largest_gap(transferred, u.to_host()), 1e-13);
    }
  });
}

TEST(TransferSolution, KeepsTheJumpsOfAFieldOnASplitGrid) {
  const MeshData mesh = crooked_box(Shape::quadrilateral);
  const auto points = inner_points(mesh);
  on_one_and_three([&](const Context& parts) {
    const auto split = [](const GridBase& grid) {
      CellData<int> materials(grid);
      materials.set("half", 1);
      return Dofs(detail::split_nodes(grid, detail::material_groups(materials)), {{"u"}});
    };
    const Round round = random_rounds(GridBase(parts, mesh))[1];
    const Dofs before = split(round.before), after = split(round.after);
    const auto u = random_solution(before);
    EXPECT_LT(largest_gap(Probes(round.before, points).values(before, u),
                          Probes(round.after, points).values(after, transfer(before, u, after))),
              1e-11);
    const Dofs joined(round.after, {{"u"}});
    expect_error<InputError>([&] { static_cast<void>(transfer(before, u, joined)); }, {"jumps"});
  });
}

TEST(TransferSolution, MatchesFieldsByNameOnTheSameGridAndInFloat) {
  const MeshData mesh = crooked_box(Shape::triangle);
  const auto points = inner_points(mesh);
  on_one_and_three([&](const Context& parts) {
    const GridBase grid(parts, mesh);
    const Dofs from(grid, {{"a"}, {"b", Family::lagrange, 2, 2}, {"dropped"}});
    const Dofs to(grid, {{"b", Family::lagrange, 3, 2}, {"a"}});
    const auto u = precision_cast<float>(random_solution(from));
    const Vector<float> v = transfer(from, u, to);
    const Probes probes(grid, points);
    for (const char* field : {"a", "b"})
      EXPECT_LT(largest_gap(probes.values(from, u, field), probes.values(to, v, field)), 1e-6);
  });
}

TEST(TransferSolution, RefusesWhatItCannotCarry) {
  const MeshData mesh = crooked_box(Shape::triangle);
  on_one_and_three([&](const Context& parts) {
    const auto rounds = random_rounds(GridBase(parts, mesh));
    const Dofs dofs(rounds[1].before, {{"u", Family::lagrange, 1, 1, "half"}});
    const auto u = random_solution(dofs);
    const auto expect_refusal = [&](const GridBase& grid, const FieldInfo& field,
                                    const std::string& cause) {
      const Dofs to(grid, {field});
      expect_error<InputError>([&] { static_cast<void>(transfer(dofs, u, to)); }, {cause});
    };
    expect_refusal(rounds[2].after, dofs.fields()[0], "one call of adapt");
    expect_refusal(rounds[0].before, dofs.fields()[0], "one call of adapt");
    expect_refusal(rounds[1].after, {"v"}, "no field of that name");
    expect_refusal(rounds[1].after, {"u", Family::lagrange, 1, 2}, "only the order may differ");
    expect_refusal(rounds[1].after, {"u", Family::nedelec}, "to Nedelec");
    expect_refusal(rounds[1].after, {"u"}, "does not live");
    const Dofs other(rounds[1].before, {{"u"}});
    expect_error<InputError>([&] { static_cast<void>(transfer(other, u, other)); },
                             {"old solution"});
  });
}

}  // namespace
}  // namespace cementite::test
