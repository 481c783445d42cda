// Assembly, solves and results on several parts are those of one.

#include "cementite/parallel/runtime/messages.hpp"
#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

Vector<double> times(const LinearOperator<double>& A, const Vector<double>& x) {
  Vector<double> y(x.map());
  A.apply(x, y);
  return y;
}

Figures heat(const GridBase& grid, int order, Family family, Strategy strategy) {
  const ScalarDofs dofs = any_dofs<3>(grid, order, family);
  const bool interfaces = family == Family::discontinuous_lagrange || strategy == Strategy::colored;
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "bottom", [](const Vec<3>& x) { return x[0] - x[1]; }});
  auto K = allocate_matrix(dofs, constraints, {.interfaces = interfaces});
  auto f = allocate_vector(dofs);
  diffuse(dofs, 0, wavy(dofs), K, f, strategy);
  add_flux(dofs, "top", f);
  Figures figures{
      {"ndofs", dofs.ndofs()}, {"nnz", K.nnz()}, {"constrained", constraints.n_constrained()}};
  if (interfaces) figures["interfaces"] = static_cast<double>(penalize_jumps(dofs, K));
  note(figures, "K x", dofs, times(K, wavy(dofs)));
  note(figures, "f", dofs, f);
  apply(constraints, K, f);
  const auto u = solve(K, f, {.rtol = 1e-12});
  note(figures, "u", dofs, u);
  figures["integral"] = integral(dofs, u);
  return figures;
}

TEST(Parts, HeatOnMixedCells) {
  for (const Strategy strategy : {Strategy::patches, Strategy::colored, Strategy::atomic}) {
    expect_as_on_one_part([&](const Context& parts) {
      const auto options = strategy == Strategy::atomic ? PartitionOptions{} : scattered();
      return heat(read_fixture(parts, "hybrid-o1-v41.msh", options), 2, Family::lagrange, strategy);
    });
  }
}

TEST(Parts, DiscontinuousElements) {
  expect_as_on_one_part([](const Context& parts) {
    return heat(generate_grid(parts, Shape::tetrahedron, {5}), 1, Family::discontinuous_lagrange,
                Strategy::automatic);
  });
}

TEST(Parts, MoreOfThemThanCells) {
  for (const Index n : {1, 2}) {
    expect_as_on_one_part([&](const Context& parts) {
      return heat(generate_grid(parts, Shape::hexahedron, {1, 1, n}), 3, Family::lagrange,
                  Strategy::automatic);
    });
  }
}

TEST(Parts, FieldsOnSubdomains) {
  for (const Solver solver : {Solver::direct, Solver::minres}) {
    expect_as_on_one_part(
        [&](const Context& parts) {
          const Grid<AnyCell<3>> grid(read_fixture(parts, "hybrid-o1-v41.msh", scattered()));
          const DofHandler some(grid, Field{"u", AnyInterpolation<3>{Family::lagrange, 2}},
                                Field{"p", AnyInterpolation<1>{Family::lagrange, 1}, "cap"});
          const MixedDofs dofs(static_cast<const DofHandlerBase&>(some));
          ConstraintHandler constraints(dofs);
          constraints.add(Dirichlet{"u", "bottom", 0.0});
          constraints.add(Dirichlet{"p", "top", 1.0});
          auto K = allocate_matrix(dofs, constraints);
          auto f = allocate_vector(dofs);
          deform(dofs, K, f);
          apply(constraints, K, f);
          Figures figures{{"nnz", K.nnz()}};
          note(figures, "u", dofs, solve(K, f, {.solver = solver, .rtol = 1e-11}));
          return figures;
        },
        1e-8);
  }
}

TEST(Parts, OperatorsWithoutEntriesAndTheirMultigrid) {
  for (const int order : {1, 2}) {
    for (const auto make : {stored_diffusion, free_diffusion}) {
      expect_as_on_one_part([&](const Context& parts) {
        const ScalarDofs dofs =
            any_dofs<3>(generate_grid(parts, Shape::hexahedron, {10 / order + 1}), order);
        const auto A = make(dofs);
        Figures figures;
        note(figures, "A x", dofs, times(*A, wavy(dofs)));
        note(figures, "diagonal", dofs, A->diagonal());
        ConstraintHandler constraints(dofs);
        constraints.add(Dirichlet{"u", "left", 1.0});
        auto f = wavy(dofs);
        const auto K = constrain(constraints, *A, f);
        auto u = allocate_vector(dofs);
        const SolveResult result =
            solve(K, f, u, {.rtol = 1e-11, .preconditioner = Preconditioning::amg});
        EXPECT_LE(result.iterations, 16) << result.method;
        note(figures, "u", dofs, u);
        return figures;
      });
    }
  }
}

int multigrid_iterations(const Context& parts, bool solid) {
  const GridBase grid = generate_grid(parts, Shape::hexahedron, {solid ? 14 : 32});
  const auto iterations = [&](const DofHandlerBase& dofs, CsrMatrix<double>& K, Vector<double>& f) {
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"u", "left", 0.0});
    apply(constraints, K, f);
    auto u = allocate_vector(dofs);
    return solve(K, f, u, {.rtol = 1e-8, .preconditioner = Preconditioning::amg}).iterations;
  };
  if (solid) {
    const VectorDofs dofs = any_dofs<3, 3>(grid, 1);
    auto K = allocate_block_matrix(dofs);
    auto f = allocate_vector(dofs);
    deform(dofs, K, f);
    return iterations(dofs, K, f);
  }
  const ScalarDofs dofs = any_dofs<3>(grid, 1);
  auto K = allocate_matrix(dofs);
  auto f = allocate_vector(dofs);
  diffuse(dofs, 0, wavy(dofs), K, f);
  return iterations(dofs, K, f);
}

TEST(Parts, MultigridNeedsAtMostAQuarterMoreIterationsOnSixteen) {
  for (const bool solid : {false, true}) {
    const int alone = multigrid_iterations(context(), solid);
    on_parts(16, [&](const Context& parts) {
      EXPECT_LE(multigrid_iterations(parts, solid), 1.25 * alone);
    });
  }
}

TEST(Parts, PointStateProjectionsAndProbes) {
  expect_as_on_one_part([](const Context& parts) {
    const GridBase grid = read_fixture(parts, "hybrid-o1-v41.msh", scattered());
    const ScalarDofs dofs = any_dofs<3>(grid, 1);
    PointData<double> state(Assembler{dofs}, 1.0);
    Figures figures;
    auto u = wavy(dofs);
    for (const char* step : {"first", "second"}) {
      note(figures, step, dofs, accumulate_state(dofs, u, state));
      axpby(0, u, -3, u);  // which leaves the ghosts behind
    }
    const auto projected = L2Projector(grid, DiscontinuousLagrange<0>{}).project(state);
    note(figures, "projected", projected.dofs, projected.values);

    const Probes probes(
        grid, std::vector<Vec<3>>{{0.5, 0.5, 0.5}, {1, 0.5, 1}, {1.7, 0.1, 0.3}, {9, 9, 9}},
        {.allow_outside = true});
    EXPECT_EQ(probes.outside(), std::vector<Index>{3});
    const auto values = probes.values(dofs, u);
    EXPECT_TRUE(std::isnan(values[3]));
    const auto gradients = probes.gradients<Vec<3>>(dofs, u);
    for (int k = 0; k < 3; ++k) {
      figures[detail::text("probe ", k)] = values[k];
      figures[detail::text("gradient ", k)] = norm(gradients[k]);
      figures[detail::text("cell ", k)] = static_cast<double>(probes.cells()[k]);
    }
    return figures;
  });
}

TEST(Parts, GhostCellsGetTheirAverages) {
  const auto of = [](const GridBase& grid) {
    const ScalarDofs dofs = any_dofs<3>(grid, 1);
    return averages(dofs, wavy(dofs));
  };
  const std::vector<double> whole = of(generate_grid(context(), Shape::wedge, {6, 2, 2}));
  on_each_split([&](const Context& parts) {
    const GridBase grid = generate_grid(parts, Shape::wedge, {6, 2, 2});
    const std::vector<double> own = of(grid);
    for (Index cell = 0; cell < grid.n_cells(); ++cell)
      EXPECT_NEAR(own[cell], whole[grid.global_cell(cell)], 1e-13);
  });
}

TEST(Parts, AFloatingBodyIsFoundBesideOneThatIsHeld) {
  MeshData mesh = generate_grid(context(), Shape::hexahedron, {3}).to_host();
  const MeshData cube = mesh;
  for (const double x : cube.coordinates) mesh.coordinates.push_back(x + 3);
  for (const Index node : cube.cells) mesh.cells.push_back(node + cube.n_nodes());
  on_each_split([&](const Context& parts) {
    const ScalarDofs dofs = any_dofs<3>(GridBase(parts, mesh, scattered()), 1);
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"u", "left", 0.0});
    auto K = allocate_matrix(dofs);
    auto f = allocate_vector(dofs);
    diffuse(dofs, 0, wavy(dofs), K, f);
    apply(constraints, K, f);
    expect_error<SolverError>([&] { (void)solve(K, f); }, {"a disconnected body (64 of 128 dofs"});
  });
}

TEST(Parts, AnInvertedCellOrABadValueOnOneFailsAll) {
  MeshData mesh = generate_grid(context(), Shape::tetrahedron, {4}).to_host();
  std::swap(mesh.cells[1200], mesh.cells[1201]);
  on_each_split([&](const Context& parts) {
    const ScalarDofs dofs = any_dofs<3>(GridBase(parts, mesh), 1);
    auto K = allocate_matrix(dofs);
    auto f = allocate_vector(dofs);
    expect_error<InputError>([&] { diffuse(dofs, 0, wavy(dofs), K, f); },
                             {"cell 300 ", "inverted"});
    const auto pole = [](const Vec<3>& x) { return 1 / norm(x - Vec<3>{1, 1, 1}); };
    expect_error<InputError>([&] { interpolate(dofs, "u", pole, f); }, {"(1, 1, 1)"});
    EXPECT_EQ(parts.communicator().sum(1.0), parts.communicator().size());
  });
}

template <class E>
void expect_type_kept(const Communicator& ranks) {
  const auto fail_last = [&] {
    if (ranks.rank() == ranks.size() - 1) throw E("it broke");
  };
  expect_error<E>([&] { agree_on_errors(ranks, fail_last); }, {"it broke"});
}

TEST(Parts, AnErrorOnOneKeepsItsTypeOnAll) {
  on_parts(3, [](const Context& parts) {
    expect_type_kept<InputError>(parts.communicator());
    expect_type_kept<SolverError>(parts.communicator());
    expect_type_kept<MemoryError>(parts.communicator());
    expect_type_kept<MpiError>(parts.communicator());
    expect_type_kept<GpuError>(parts.communicator());
  });
}

TEST(Parts, ABadCellOrFacetInTheListOfOneFailsAll) {
  on_parts(3, [](const Context& parts) {
    const ScalarDofs dofs = any_dofs<3>(generate_grid(parts, Shape::hexahedron, {3}), 1);
    const int count = parts.communicator().rank() == 0 ? 1 : 0;
    const std::vector<Index> cells(count, 999);
    const std::vector<FacetIndex> facets(count, FacetIndex{999, 0});
    expect_error<InputError>([&] { (void)Assembler(dofs, cells); }, {"999"});
    expect_error<InputError>([&] { (void)FacetAssembler(dofs, facets); }, {"999"});
  });
}

}  // namespace
}  // namespace cementite::test
