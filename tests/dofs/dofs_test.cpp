#include <cmath>
#include <map>
#include <set>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "dofs/meshes.hpp"
#include "grid/boxes.hpp"

namespace cementite {
namespace {

using test::context;
using test::expect_error;
using Indices = std::vector<Index>;

// A handler whose fields are chosen at run time, and spelled as in the fixtures: "L2^3+L1".
class Handler : public DofHandlerBase {
 public:
  Handler(const GridBase& grid, const std::string& fields, DofOrder order = DofOrder::local)
      : DofHandlerBase(grid, parse(fields), order) {}

 private:
  static std::vector<FieldInfo> parse(const std::string& text) {
    std::vector<FieldInfo> fields;
    for (const auto& word : test::split(text, '+')) {
      fields.push_back(
          {word, Family::lagrange, word[1] - '0', word.size() > 2 ? word[3] - '0' : 1});
    }
    return fields;
  }
};

// Wedges and pyramids stop at order 2.
std::string capped(std::string fields, Shape shape) {
  if (shape >= Shape::wedge) std::replace(fields.begin(), fields.end(), '3', '2');
  return fields;
}

GridBase scrambled_box(Shape shape) {
  return {context(), test::scrambled(test::distorted(test::uneven_box(shape).to_host(), 0.03))};
}

TEST(Numbering, FirstVisitIsFerrites) {
  int checked = 0;
  for (const auto& row : test::read_table("ferrite/numbering.tsv")) {
    if (!row[2].starts_with("dofs ")) continue;
    const auto grid = test::named_box(row[0], row[1]);
    if (!grid) continue;
    const Handler dh(*grid, row[2].substr(5), DofOrder::first_visit);
    const Indices all = dh.cell_dofs();
    const auto first = all.begin() + std::stol(row[3]) * dh.ndofs_per_cell();
    Indices expected;
    for (const auto& word : test::split(row[4], ' ')) expected.push_back(std::stoi(word));
    EXPECT_EQ(Indices(first, first + dh.ndofs_per_cell()), expected)
        << row[0] << ", " << row[2] << ", cell " << row[3];
    ++checked;
  }
  EXPECT_EQ(checked, 158);
}

// A field is continuous if cells give a dof one place, and no two dofs of it share one.
void expect_continuous(const DofHandlerBase& dh) {
  const MeshData mesh = dh.grid().to_host();
  const ReferenceShape shape = reference_shape(mesh.kind(0).shape);
  const Indices dofs = dh.cell_dofs();
  const std::vector<double> coordinates = dh.dof_coordinates();
  std::map<std::vector<long>, Index> dof_at;
  std::set<Index> seen;
  for (const FieldInfo& field : dh.fields()) {
    const auto& nodes = Basis::of(mesh.kind(0).shape, field.family, field.order).nodes();
    for (Index cell = 0; cell < dh.grid().n_cells(); ++cell) {
      for (int k = 0; k < field.n_nodes * field.n_components; ++k) {
        const Index dof = dofs[cell * dh.ndofs_per_cell() + field.first_dof + k];
        std::vector<long> key{field.first_dof, k % field.n_components};
        for (int d = 0; d < shape.dim; ++d) {
          double x = 0;
          for (int v = 0; v < shape.n_vertices; ++v) {
            const int node = k / field.n_components;
            const double weight = nodes[node].weights[v];
            x += weight *
                 mesh.coordinates[mesh.cells[cell * shape.n_vertices + v] * shape.dim + d] /
                 BasisNode::total_weight;
          }
          ASSERT_NEAR(coordinates.at(dof * shape.dim + d), x, 1e-14) << "cell " << cell;
          key.push_back(std::lround(x * 1e6));
        }
        ASSERT_EQ(dof_at.try_emplace(key, dof).first->second, dof) << "cell " << cell;
        seen.insert(dof);
      }
    }
  }
  EXPECT_EQ(std::ssize(dof_at), dh.ndofs());
  EXPECT_EQ(std::ssize(seen), dh.ndofs());
}

TEST(Numbering, IsContinuousOnScrambledMeshesInBothOrders) {
  for (const Shape shape : test::all_shapes) {
    const GridBase grid = scrambled_box(shape);
    for (const char* wanted : {"L1", "L2", "L3", "L1+L3^2+L2"}) {
      const std::string fields = capped(wanted, shape);
      SCOPED_TRACE(detail::text(name(shape), ", ", fields));
      const Handler local(grid, fields);
      const Handler first_visit(grid, fields, DofOrder::first_visit);
      expect_continuous(local);
      expect_continuous(first_visit);

      const Indices from = first_visit.cell_dofs();
      const Indices to = local.cell_dofs();
      Indices permutation(first_visit.ndofs());
      for (std::size_t k = 0; k < from.size(); ++k) permutation[from[k]] = to[k];
      for (std::size_t k = 0; k < from.size(); ++k) ASSERT_EQ(permutation[from[k]], to[k]);
      std::sort(permutation.begin(), permutation.end());
      for (Index dof = 0; dof < local.ndofs(); ++dof) ASSERT_EQ(permutation.at(dof), dof);
    }
  }
}

TEST(Numbering, DefaultOrderHasLocalityOnAScrambledMesh) {
  const GridBase grid(context(),
                      test::scrambled(generate_grid(context(), Shape::hexahedron, {24}).to_host()));
  const Indices dofs = Handler(grid, "L1").cell_dofs();
  std::set<std::pair<std::size_t, Index>> visits;  // of runs of 480 dofs to cells
  for (std::size_t k = 0; k < dofs.size(); ++k) visits.emplace(k / 8, dofs[k] / 480);
  EXPECT_LT(visits.size(), 1.5 * grid.n_cells());  // nearly 8 in a random order
}

TEST(Numbering, SkipsUnusedNodes) {
  MeshData mesh;
  mesh.kinds = {Shape::triangle};
  mesh.coordinates = {9, 9, 0, 0, 1, 0, 8, 8, 0, 1, 7, 7};
  mesh.cells = {1, 2, 4};
  const Grid<Triangle> grid(context(), mesh);
  const DofHandler dh(grid, Field{"u", Lagrange<2>{}});
  EXPECT_EQ(dh.ndofs(), 6);
  EXPECT_EQ(allocate_matrix(dh).nnz(), 36);
  expect_continuous(dh);
}

TEST(Numbering, TakesAnEmptyGrid) {
  for (const DofOrder order : {DofOrder::local, DofOrder::first_visit}) {
    const Handler dh(GridBase(context(), MeshData{{Shape::line}}), "L2^2", order);
    EXPECT_EQ(dh.ndofs(), 0);
    EXPECT_TRUE(dh.cell_dofs().empty());
    EXPECT_TRUE(dh.dof_coordinates().empty());
    EXPECT_EQ(allocate_matrix(dh).nnz(), 0);
    EXPECT_EQ(allocate_block_matrix(dh).nnz(), 0);
  }
}

TEST(DofHandler, KnowsItsFieldsAndFollowsMovedNodes) {
  auto grid = generate_grid<Quadrilateral>(context(), {3, 2});
  const Field u{"u", Lagrange<2, 2>{}};
  const DofHandler dh(grid, u, Field{"p", Lagrange<1>{}});
  EXPECT_EQ(dh.ndofs(), 2 * 7 * 5 + 4 * 3);
  EXPECT_EQ(dh.ndofs_per_cell(), 22);
  EXPECT_EQ(dh.field("p").first_dof, 18);
  expect_error<InputError>([&] { (void)dh.field("T"); }, {"'T'", "'u', 'p'"});
  expect_error<InputError>([&] { (void)DofHandler(grid, u, u); }, {"two fields", "'u'"});
  grid.transform_coordinates([](const Vec<2>& x) { return Vec<2>{x[0] + 0.3 * x[1], 2 * x[1]}; });
  expect_continuous(dh);
}

// Returns the length of the longest row.
std::size_t expect_pairs_of_cells(const DofHandlerBase& dh, const CsrMatrix<float>& K) {
  const Indices dofs = dh.cell_dofs();
  const std::size_t n = dh.ndofs_per_cell();
  std::vector<std::set<Index>> rows(dh.ndofs());
  for (std::size_t k = 0; k < dofs.size(); ++k) {
    rows[dofs[k]].insert(&dofs[k / n * n], &dofs[k / n * n] + n);
  }
  std::vector<GlobalIndex> offsets{0};
  Indices columns;
  std::size_t longest = 0;
  for (const auto& row : rows) {
    columns.insert(columns.end(), row.begin(), row.end());
    offsets.push_back(std::ssize(columns));
    longest = std::max(longest, row.size());
  }
  const auto host = K.to_host();
  EXPECT_TRUE(host.offsets == offsets);
  EXPECT_TRUE(host.columns == columns);
  EXPECT_TRUE(host.values == std::vector<float>(columns.size()));
  return longest;
}

TEST(Sparsity, HoldsThePairsThatShareACell) {
  std::size_t longest = 0;
  for (const Shape shape : test::all_shapes) {
    const GridBase grid = scrambled_box(shape);
    for (const char* fields : {"L1", "L3", "L2^2+L1"}) {
      SCOPED_TRACE(detail::text(name(shape), ", ", fields));
      const Handler dh(grid, capped(fields, shape));
      longest = std::max(longest, expect_pairs_of_cells(dh, allocate_matrix<float>(dh)));
    }
    const Handler dh(grid, "L1^2+L2^2", DofOrder::first_visit);
    expect_pairs_of_cells(dh, allocate_matrix<float, std::int64_t>(dh));
    expect_pairs_of_cells(dh, allocate_block_matrix<float>(dh));
  }
  EXPECT_GT(longest, 256U);
}

TEST(Sparsity, TakesRowsOfAnyLength) {
  for (const Index length : {127, 128, 129, 256, 257, 1000}) {
    const Handler dh(GridBase(context(), test::fan(Shape::triangle, length - 1)), "L1");
    EXPECT_EQ(expect_pairs_of_cells(dh, allocate_matrix<float>(dh)), std::size_t(length));
  }
}

TEST(Sparsity, MatricesOfOneLayoutShareAPattern) {
  const GridBase grid = test::uneven_box(Shape::triangle);
  const Handler dh(grid, "L1^2");
  const auto plain = allocate_matrix(dh).pattern();
  const auto wide = allocate_matrix<double, std::int64_t>(dh).pattern();
  const auto blocks = allocate_block_matrix(dh).pattern();
  EXPECT_FALSE(plain->wide());
  EXPECT_TRUE(wide->wide());
  EXPECT_EQ(blocks->block_size, 2);
  EXPECT_EQ(4 * blocks->columns.size(), plain->columns.size());
  EXPECT_EQ((allocate_matrix<float, std::int32_t>(dh).pattern()), plain);
  EXPECT_EQ((allocate_matrix<float, std::int64_t>(dh).pattern()), wide);
  EXPECT_EQ(allocate_block_matrix<float>(dh).pattern(), blocks);
  EXPECT_NE(allocate_matrix(Handler(grid, "L1^2")).pattern(), plain);
  expect_error<InputError>([&] { allocate_block_matrix(Handler(grid, "L2^2+L1")); },
                           {"'L2^2' has 2", "'L1' has 1", "allocate_matrix"});
}

TEST(Sparsity, Trap10OffsetsWidenAt2To31) {
  using detail::needs_wide_offsets;
  using Width = detail::OffsetWidth;
  constexpr GlobalIndex edge = GlobalIndex{1} << 31;
  EXPECT_FALSE(needs_wide_offsets(edge - 1, Width::automatic));
  EXPECT_FALSE(needs_wide_offsets(edge - 1, Width::narrow));
  EXPECT_TRUE(needs_wide_offsets(edge, Width::automatic));
  EXPECT_TRUE(needs_wide_offsets(0, Width::wide));
  expect_error<InputError>([] { needs_wide_offsets(edge, Width::narrow); },
                           {"2147483648", "int64_t"});
}

// 200 dofs at each node make a small mesh reach the limit.
TEST(Sparsity, Trap10RefusesPinnedOffsetsThatWouldOverflow) {
  const DofHandler dh(generate_grid<Line>(context(), {20000}), Field{"u", Lagrange<1, 200>{}});
  expect_error<InputError>([&] { allocate_matrix<double, std::int32_t>(dh); },
                           {"2400040000 entries"});
}

}  // namespace
}  // namespace cementite
