// The real devices, links and halos, on a stand-in for eight GPUs.

#include <cuda_runtime.h>

#include <cementite.hpp>
#include <set>

#include "cementite/parallel/runtime/device.hpp"
#include "support/test.hpp"

#ifdef CEMENTITE_HAVE_MPI
#include "cementite/parallel/mpi.hpp"
#endif

namespace cementite::test {
namespace {

struct Poisson {
  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions())
          Ke(i, j) += dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
      }
    }
  }
};

// The solution is (1 - x^2) / 2, and exact at the nodes. Returns the transports that it took.
std::set<HaloTransport> solve_slab(const Context& parts) {
  const DofHandler dofs(generate_grid<Hexahedron>(parts, {8, 8, 8}), Field{"u", Lagrange<1>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", {"left", "right"}, 0.0});
  auto K = allocate_matrix(dofs);
  auto f = allocate_vector(dofs);
  Assembler(dofs).assemble(Poisson{}, K, f);
  apply(constraints, K, f);
  EXPECT_NEAR(sum(solve(K, f, {.solver = Solver::cg})), 81 * 2.625, 1e-7);
  std::set<HaloTransport> taken;
  for (const PairReport& pair : parts.transports()) taken.insert(pair.transport);
  return taken;
}

std::set<int> gpus_in_use() {
  const std::vector<int> gpus = stand_in::take_stream_gpus();
  return {gpus.begin(), gpus.end()};
}

class EightGpus : public testing::Test {
 protected:
  void SetUp() override {
    static_cast<void>(context());  // it keeps Kokkos alive
    stand_in::set_island_size(8);
    stand_in::take_stream_gpus();
  }
  void TearDown() override { EXPECT_EQ(stand_in::take_refusals(), std::vector<std::string>{}); }

  static bool on_ranks() { return Communicator::launched().size() > 1; }

  const std::vector<int> devices = {5, 0, 7, 2, 4, 1, 6, 3};
};

TEST_F(EightGpus, TheStandInRefusesAnotherGpusEvent) {
  const detail::Device first(1), second(2);
  EXPECT_THROW(first.record(detail::Device::work, second.make_event()), GpuError);
  EXPECT_EQ(stand_in::take_refusals().size(), 1);
}

TEST_F(EightGpus, EachTransportGivesTheSolution) {
  if (on_ranks()) GTEST_SKIP() << "it is for logical devices";
  for (const HaloTransport transport : {HaloTransport::staged, HaloTransport::mapped,
                                        HaloTransport::peer_copy, HaloTransport::peer_access}) {
    on_devices({.devices = devices, .transport = transport, .require_transport = true},
               [&](Context& parts) { EXPECT_EQ(solve_slab(parts), std::set{transport}); });
    EXPECT_EQ(gpus_in_use().size(), 8);
  }
}

TEST_F(EightGpus, GpusThatAreNoPeersGoThroughTheHost) {
  if (on_ranks()) GTEST_SKIP() << "it is for logical devices";
  stand_in::set_island_size(4);
  on_devices({.devices = devices}, [](Context& parts) {
    EXPECT_EQ(solve_slab(parts), (std::set{HaloTransport::staged, HaloTransport::peer_copy}));
  });
}

TEST_F(EightGpus, SubCommunicatorsSpreadOverThem) {
  if (!on_ranks()) GTEST_SKIP() << "it is for mpirun";
#ifdef CEMENTITE_HAVE_MPI
  const int rank = Communicator::world().rank();
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
  EXPECT_EQ(solve_slab(Context(from_mpi(pair))), std::set{HaloTransport::staged});
  EXPECT_EQ(gpus_in_use(), std::set{rank});
  MPI_Comm_free(&pair);
#endif
}

}  // namespace
}  // namespace cementite::test
