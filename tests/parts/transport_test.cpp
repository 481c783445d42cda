// Every path between parts gives the same bits, however late it is, and a broken one is passed
// over.

#include "cementite/parallel/halo/halo_context.hpp"
#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

detail::Faults& faults(const Context& parts) { return detail::halo_context(parts).endpoint.faults; }

// Each that can run here. Nothing says that this MPI knows GPUs.
std::vector<HaloTransport> usable() {
  std::vector<HaloTransport> all = {HaloTransport::staged, HaloTransport::mapped};
  if (!under_mpirun())
    all.insert(all.end(), {HaloTransport::peer_copy, HaloTransport::peer_access});
  if (under_mpirun() && on_gpu) all.push_back(HaloTransport::ipc);
  return all;
}

void expect_transport(const Context& parts, HaloTransport transport,
                      const std::string& passed_over) {
  const auto pairs = parts.transports();
  EXPECT_FALSE(pairs.empty());
  for (const PairReport& pair : pairs) {
    EXPECT_EQ(name(pair.transport), name(transport)) << pair.passed_over;
    EXPECT_EQ(pair.passed_over.empty(), passed_over.empty()) << pair.passed_over;
    EXPECT_NE(pair.passed_over.find(passed_over), std::string::npos) << pair.passed_over;
  }
}

TEST(Transports, GiveTheSameBits) {
  std::vector<std::vector<double>> first(64);
  for (const HaloTransport transport : usable()) {
    on_parts(4,
             [&](const Context& parts) {
               const ScalarDofs dofs = any_dofs<3>(generate_grid(parts, Shape::hexahedron, {9}), 2);
               ConstraintHandler constraints(dofs);
               constraints.add(Periodic{"u", {{"left", "right"}}});
               auto K = allocate_matrix(dofs, constraints);
               auto f = allocate_vector(dofs);
               diffuse(dofs, 1, wavy(dofs), K, f);
               apply(constraints, K, f);
               const std::vector<double> u = solve(K, f).to_host();
               auto& expected = first.at(parts.communicator().rank());
               if (transport == HaloTransport::staged) expected = u;
               EXPECT_TRUE(u == expected) << name(transport);
               expect_transport(parts, transport, "");
             },
             {.transport = transport, .require_transport = true});
  }
}

// Each part reads `width` numbers of the next. Many rounds are queued before any is looked at, so
// a read that comes early, or a buffer that is reused early, shows in the sums.
void expect_rounds_intact(const Context& parts, int width) {
  const Communicator& ranks = parts.communicator();
  const int next = (ranks.rank() + 1) % ranks.size();
  const IndexMap map(parts, 1, {next});
  constexpr int rounds = 8;
  std::vector<DeviceArray<double>> arrays(rounds);
  for (int round = 0; round < rounds; ++round) {
    arrays[round] = detail::allocate_filled<double>(parts.space(), "round", 2LL * width,
                                                    100 * round + ranks.rank());
  }
  for (const auto& values : arrays) map.update_ghosts(values, width);
  for (int round = 0; round < rounds; ++round) {
    const std::vector<double> found = detail::to_host(parts.space(), arrays[round]);
    EXPECT_EQ(std::count(found.begin() + width, found.end(), 100 * round + next), width) << round;
  }
}

void on_each_transport(const Body& body) {
  for (const HaloTransport transport : usable()) {
    SCOPED_TRACE(name(transport));
    on_parts(3, body, {.transport = transport, .require_transport = true});
  }
}

TEST(Transports, AReceiverWaitsForALateTransfer) {
  on_each_transport([](const Context& parts) {
    if (parts.communicator().rank() == 1) faults(parts).transfer_delay = 5e-3;
    expect_rounds_intact(parts, 1000);
  });
}

TEST(Transports, ASenderWaitsForALateUnpack) {
  on_each_transport([](const Context& parts) {
    if (parts.communicator().rank() == 1) faults(parts).unpack_delay = 5e-3;
    expect_rounds_intact(parts, 1000);
  });
}

TEST(Transports, BuffersGrowWithTheWidth) {
  on_each_transport([](const Context& parts) {
    for (const int width : {1, 100'000, 3}) expect_rounds_intact(parts, width);
  });
}

TEST(Transports, OneThatFailsOrGarblesIsPassedOver) {
  for (const bool garbles : {false, true}) {
    on_parts(2,
             [&](const Context& parts) {
               (garbles ? faults(parts).corrupting : faults(parts).unavailable)
                   .insert(HaloTransport::mapped);
               faults(parts).pinning_fails = garbles;
               expect_rounds_intact(parts, 10);
               expect_transport(parts, HaloTransport::staged,
                                garbles ? "mapped: a test pattern" : "mapped: its set-up");
             },
             {.transport = HaloTransport::mapped});
  }
  on_parts(2,
           [](const Context& parts) {
             expect_rounds_intact(parts, 10);
             expect_transport(parts, HaloTransport::staged, "gpu_mpi: ");
           },
           {.transport = HaloTransport::gpu_mpi, .gpu_aware_mpi = false});
  on_parts(2,
           [](const Context& parts) {
             if (parts.communicator().rank() > 0)
               faults(parts).breaking.insert(HaloTransport::mapped);
             expect_rounds_intact(parts, 10);
             expect_transport(parts, HaloTransport::staged, "mapped: its transfer");
           },
           {.transport = HaloTransport::mapped});
  if (under_mpirun()) return;
  on_parts(2,
           [](const Context& parts) {
             if (parts.communicator().rank() == 1)
               faults(parts).unavailable.insert(HaloTransport::peer_access);
             expect_rounds_intact(parts, 10);
             expect_transport(parts, HaloTransport::peer_copy, "peer_access: ");
           },
           {.transport = HaloTransport::peer_access});
}

TEST(Transports, ARequiredOneFailsOnAllParts) {
  on_parts(3,
           [](const Context& parts) {
             if (parts.communicator().rank() == 0)
               faults(parts).unavailable.insert(HaloTransport::mapped);
             expect_error<InputError>([&] { expect_rounds_intact(parts, 1); },
                                      {"cannot use the transport mapped", "made to fail"});
           },
           {.transport = HaloTransport::mapped, .require_transport = true});
}

TEST(Transports, NamesAndListsAreChecked) {
  EXPECT_EQ(parse_transport("peer_access"), HaloTransport::peer_access);
  EXPECT_EQ(parse_devices("0,2,2"), (std::vector<int>{0, 2, 2}));
  expect_error<InputError>([] { parse_transport("host"); }, {"host", "staged"});
  for (const char* list : {"", "0,", "-1", "0 1", "a"})
    expect_error<InputError>([&] { parse_devices(list); }, {"0,1"});
}

TEST(LogicalDevices, AnExceptionOnOneEndsAll) {
  if (under_mpirun()) GTEST_SKIP() << "the examples' tests do this to ranks";
  expect_error<std::out_of_range>(
      [] {
        on_parts(3, [](const Context& parts) {
          if (parts.communicator().rank() == 2) throw std::out_of_range("the last part's own");
          expect_rounds_intact(parts, 1);
          ADD_FAILURE() << "a part went on";
        });
      },
      {"the last part's own"});
}

}  // namespace
}  // namespace cementite::test
