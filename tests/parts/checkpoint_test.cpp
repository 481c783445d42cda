#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

struct State {
  explicit State(const GridBase& grid, DofOrder order = DofOrder::local)
      : dofs(Grid<AnyCell<3>>(grid), order, {"u", {Family::lagrange, 2}}),
        u(dofs.map()),
        points(Assembler(dofs)) {}

  void advance() {
    axpby(1, wavy(dofs), 0.5, u);
    accumulate_state(dofs, u, points);
  }

  void write(const std::filesystem::path& path) const {
    Checkpoint checkpoint(dofs.context());
    checkpoint.add("u", dofs, u);
    checkpoint.add("points", points);
    checkpoint.add("time", 0.1);
    checkpoint.write(path);
  }

  void read(const std::filesystem::path& path) {
    const Restart restart(dofs.context(), path);
    restart.read("u", dofs, u);
    restart.read("points", points);
    EXPECT_EQ(restart.number("time"), 0.1);
  }

  Figures figures() {
    Figures result;
    note(result, "u", dofs, u);
    note(result, "load", dofs, accumulate_state(dofs, u, points));
    return result;
  }

  ScalarDofs dofs;
  Vector<double> u;
  PointData<double> points;
};

void expect_one_step_done(State& restarted, const Figures& expected) {
  for (const auto& [name, value] : restarted.figures())
    EXPECT_NEAR(value, expected.at(name), 1e-13 * value) << name;
}

Figures after_one_step(const GridBase& grid) {
  State state(grid);
  state.advance();
  return state.figures();
}

TEST(Checkpoints, RestartOnAnyNumberOfParts) {
  const GridBase whole = read_fixture(context(), "hybrid-o1-v41.msh");
  const Figures expected = after_one_step(whole);
  on_each_split([&](const Context& parts) {
    const SharedFolder folder(parts);
    State first(read_fixture(parts, "hybrid-o1-v41.msh"));
    first.advance();
    first.write(folder / "many");
    folder.on_first([&] {
      State alone(read_fixture(Context(Communicator()), "hybrid-o1-v41.msh"),
                  DofOrder::first_visit);
      alone.read(folder / "many");
      alone.write(folder / "one");
      expect_one_step_done(alone, expected);
    });
    for (const char* name : {"many", "one"}) {
      State later(read_fixture(parts, "hybrid-o1-v41.msh", scattered()));
      later.read(folder / name);
      expect_one_step_done(later, expected);
    }
  });
}

GridBase two_cubes(const Context& parts) {
  return generate_grid(parts, Shape::hexahedron, {2, 1, 1});
}

TEST(Checkpoints, FormatVersion1StillOpens) {
  const Figures expected = after_one_step(two_cubes(context()));
  on_parts(3, [&](const Context& parts) {
    State state(two_cubes(parts));
    state.read(data_path("checkpoint-v1.ckpt"));
    expect_one_step_done(state, expected);
  });
}

TEST(Checkpoints, DamageAnywhereIsRefusedByName) {
  on_parts(2, [](const Context& parts) {
    const SharedFolder folder(parts);
    const std::string good = file_text(data_path("checkpoint-v1.ckpt"));
    const auto refused = [&](const std::string& bytes) {
      folder.on_first([&] { put_file(folder / "bad.ckpt", bytes); });
      expect_error<InputError>([&] { Restart(parts, folder / "bad.ckpt"); },
                               {"bad.ckpt", "damaged"});
    };
    for (std::size_t at = 0; at < good.size(); at += at < 48 ? 1 : 23) {
      std::string flipped = good;
      flipped[at] ^= 4;
      refused(flipped);
      refused(good.substr(0, at));
    }
    refused(good + '\n');
    expect_error<InputError>([&] { Restart(parts, folder / "absent"); },
                             {"absent", "cannot be read"});
  });
}

TEST(Checkpoints, AnotherProblemIsRefusedAndKeepsItsValues) {
  on_parts(2, [](const Context& parts) {
    const Restart restart(parts, data_path("checkpoint-v1.ckpt"));
    const auto refused = [&](const ScalarDofs& dofs, const char* name, const char* why) {
      auto u = wavy(dofs);
      expect_error<InputError>([&] { restart.read(name, dofs, u); }, {"checkpoint-v1.ckpt", why});
      EXPECT_EQ(u.to_host(), wavy(dofs).to_host());
    };
    refused(any_dofs<3>(two_cubes(parts), 2), "v", "it has 'points', 'time', 'u'");
    refused(any_dofs<3>(two_cubes(parts), 2), "time", "as a number");
    refused(any_dofs<3>(two_cubes(parts), 1), "u", "Lagrange 2");
    refused(any_dofs<3>(generate_grid(parts, Shape::hexahedron, {1, 2, 1}), 2), "u",
            "another mesh");

    Checkpoint checkpoint(parts);
    checkpoint.add("time", 1);
    expect_error<InputError>([&] { checkpoint.add("time", 2); }, {"'time' already"});
    const SharedFolder folder(parts);
    expect_error<InputError>([&] { checkpoint.write(folder / "absent/state"); }, {"no folder"});
  });
}

}  // namespace
}  // namespace cementite::test
