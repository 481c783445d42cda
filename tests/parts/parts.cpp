#include "parts/parts.hpp"

#include <random>

#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::test {

bool under_mpirun() { return Communicator::launched().size() > 1; }

void on_parts(int count, const Body& body, RunOptions options) {
  context();  // keeps Kokkos alive between the runs
  if (under_mpirun()) return body(Context(Communicator::world(), options));
  options.devices.assign(count, 0);
  on_devices(options, [&](const Context& parts) {
    SCOPED_TRACE(detail::text("part ", parts.communicator().rank(), " of ", count));
    body(parts);
  });
}

void on_one_and_three(const Body& body) {
  if (!under_mpirun()) body(context());
  on_parts(3, body);
}

void on_each_split(const Body& body) {
  for (const int count : {2, 3, 4, 7}) {
    on_parts(count, body);
    if (under_mpirun()) return;
  }
}

void expect_as_on_one_part(const std::function<Figures(const Context&)>& problem, double rtol) {
  const Figures expected = problem(context());
  EXPECT_FALSE(expected.empty());
  on_each_split([&](const Context& parts) {
    const Figures found = problem(parts);
    for (const auto& [name, value] : expected) {
      EXPECT_NEAR(found.at(name), value, rtol * std::abs(value)) << name;
    }
  });
}

Vector<double> wavy(const DofHandlerBase& dofs) {
  auto u = allocate_vector(dofs);
  const auto wave = [](const Vec<3>& x) { return 2 + std::sin(1 + 2 * x[0] + x[1] * (3 + x[2])); };
  for (const FieldInfo& field : dofs.fields()) {
    if (field.n_components == 1) {
      interpolate(dofs, field.name, wave, u);
    } else {
      interpolate(
          dofs, field.name,
          [&](const Vec<3>& x) {
            return Vec<3>{wave(x), wave(2.0 * x), wave(-x)};
          },
          u);
    }
  }
  return u;
}

void note(Figures& figures, const std::string& name, const DofHandlerBase& dofs,
          const Vector<double>& u) {
  const Vector<double> w = wavy(dofs);
  EXPECT_GT(norm(u), 0) << name;
  figures[name + " norm"] = norm(u);
  figures[name + " angle"] = 2 + dot(u, w) / (norm(u) * norm(w));
}

GridBase read_fixture(const Context& parts, const std::string& name,
                      const PartitionOptions& options) {
  return read_grid(parts, data_path("meshes/" + name), options);
}

PartitionOptions scattered() {
  return {.parts = [](const MeshData& mesh, int n_parts) {
    std::minstd_rand random(5);
    std::vector<int> owners(mesh.n_cells());
    for (int& owner : owners) {
      owner = static_cast<int>(random() % n_parts);
      if (owner == 1 && n_parts > 2) owner = 2;
    }
    return owners;
  }};
}

SharedFolder::SharedFolder(const Context& parts) : ranks_(parts.communicator()) {
  path_ =
      detail::broadcast_from_root(ranks_, ranks_.rank() == 0 ? own_.emplace().path().string() : "");
}

SharedFolder::~SharedFolder() {
  if (std::uncaught_exceptions() == 0) static_cast<void>(ranks_.sum(0.0));
}

void SharedFolder::on_first(const std::function<void()>& action) const {
  static_cast<void>(ranks_.sum(0.0));
  agree_on_errors(ranks_, [&] {
    if (ranks_.rank() == 0) action();
  });
}

}  // namespace cementite::test
