// Patterns with interfaces, masks and fill-in, against their definitions.

#include <set>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "dofs/mixed_strip.hpp"
#include "support/fields.hpp"

namespace cementite::test {
namespace {

using Pairs = std::set<std::pair<Index, Index>>;

Pairs entries(const CsrMatrix<double>& K) {
  const auto host = K.to_host();
  std::vector<std::pair<Index, Index>> list;
  for (Index row = 0; row + 1 < std::ssize(host.offsets); ++row) {
    for (auto at = host.offsets[row]; at < host.offsets[row + 1]; ++at) {
      list.emplace_back(row, host.columns[at]);
    }
  }
  Pairs result(list.begin(), list.end());
  EXPECT_EQ(list, std::vector(result.begin(), result.end())) << "not sorted, or repeated";
  return result;
}

Pairs by_definition(const DofHandlerBase& dh, const Coupling& coupling) {
  std::vector<std::pair<int, int>> locals;  // field and component of a cell's dofs
  for (int f = 0, first = 0; f < std::ssize(dh.fields()); first += dh.fields()[f++].n_components) {
    const FieldInfo& field = dh.fields()[f];
    for (int k = 0; k < field.n_nodes * field.n_components; ++k) {
      locals.emplace_back(f, first + k % field.n_components);
    }
  }
  const auto dofs = dh.cell_dofs();
  const int n = dh.ndofs_per_cell();
  Pairs pairs;
  const auto couple = [&](Index here, Index there) {
    for (int k = 0; k < n * n; ++k) {
      const Index row = dofs[here * n + k / n], column = dofs[there * n + k % n];
      const auto a = locals[k / n], b = locals[k % n];
      const bool kept = (coupling.fields.empty() || coupling.fields[a.first][b.first]) &&
                        (coupling.components.empty() || coupling.components[a.second][b.second]);
      if (row >= 0 && column >= 0 && (kept || row == column)) pairs.emplace(row, column);
    }
  };
  for (Index cell = 0; cell < dh.grid().n_cells(); ++cell) couple(cell, cell);
  const Topology topology(dh.grid());
  const auto neighbors = topology.to_host();
  for (Index k = 0; coupling.interfaces && k < std::ssize(neighbors); ++k) {
    if (neighbors[k].cell != no_cell) couple(k / topology.facets_per_cell(), neighbors[k].cell);
  }
  return pairs;
}

TEST(Patterns, FollowTheirDefinition) {
  const FieldInfo u{"u", Family::lagrange, 2, 2};
  const std::vector<Dofs> handlers = {
      {mixed_strip(), {u, {"p", Family::lagrange, 1, 1, "triangles"}}},
      {generate_grid(context(), Shape::triangle, {3}), {u, {"p", Family::discontinuous_lagrange}}},
      // Rows longer than the kernel's window.
      {generate_grid(context(), Shape::hexahedron, {3, 2, 1}), {u, {"p", Family::lagrange}}}};
  const std::vector<std::vector<bool>> saddle = {{true, true}, {true, false}};
  const std::vector<std::vector<bool>> lopsided = {
      {true, false, true}, {false, false, false}, {false, true, true}};
  for (const Dofs& dh : handlers) {
    std::vector<CsrMatrix<double>> kept;  // so that a pattern could be shared by mistake
    for (const Coupling& coupling :
         {Coupling{}, Coupling{.interfaces = true}, Coupling{.fields = saddle},
          Coupling{.components = lopsided}, Coupling{true, saddle, lopsided}}) {
      const auto& K = kept.emplace_back(allocate_matrix(dh, coupling));
      EXPECT_TRUE(entries(K) == by_definition(dh, coupling)) << kept.size();
      EXPECT_EQ(K.pattern()->interfaces, coupling.interfaces);
      EXPECT_EQ(K.pattern()->masked, kept.size() > 2);
      EXPECT_EQ(allocate_matrix<float>(dh, coupling).pattern(), K.pattern());
    }
  }
}

TEST(Patterns, BlocksAreDroppedWhole) {
  const Dofs dh(mixed_strip(), {{"u", Family::lagrange, 1, 2}, {"v", Family::lagrange, 2, 2}});
  std::vector<std::vector<bool>> corners(4, std::vector<bool>(4));
  corners[0][1] = corners[3][3] = true;
  EXPECT_EQ(entries(allocate_block_matrix(dh, Coupling{.components = corners})),
            by_definition(dh, Coupling{.fields = {{true, false}, {false, true}}}));
}

TEST(Patterns, AreSharedOnlyIfEqual) {
  const Dofs dh(generate_grid(context(), Shape::quadrilateral, {4}), {{"u"}});
  const auto plain = allocate_matrix(dh);
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "top", 0.0});
  EXPECT_EQ(allocate_matrix(dh, ch, Coupling{.fields = {{true}}}).pattern(), plain.pattern());
  ch.add(Periodic{"u", {{"left", "right"}}});
  const auto periodic = allocate_matrix(dh, ch);
  EXPECT_GT(periodic.nnz(), plain.nnz());
  ch.update(1);
  EXPECT_EQ(allocate_matrix(dh, ch).pattern(), periodic.pattern());
  EXPECT_EQ(allocate_matrix(dh).pattern(), plain.pattern());
  ch.add(AffineConstraint{dof_at(dh, "u", Vec<2>{0, -1}), {{dof_at(dh, "u", Vec<2>{0, 0.5}), 1}}});
  EXPECT_GT(allocate_matrix(dh, ch).nnz(), periodic.nnz());
}

TEST(Patterns, BadRequestsAreRefused) {
  const Dofs dh(mixed_strip(), {{"u", Family::lagrange, 1, 2}, {"p"}});
  const auto refused = [&](const Coupling& coupling, const std::vector<std::string>& parts) {
    expect_error<InputError>([&] { allocate_matrix(dh, coupling); }, parts);
  };
  refused({.fields = {{true, true}, {true}}}, {"2 by 1", "2 fields"});
  refused({.components = {{true, true}, {true, true}}}, {"2 by 2", "3 components"});
  const ConstraintHandler other(Dofs(mixed_strip(), {{"u"}}));
  expect_error<InputError>([&] { allocate_matrix(dh, other); }, {"same DofHandler"});
}

}  // namespace
}  // namespace cementite::test
