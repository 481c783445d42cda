#pragma once

// For tests that all parts run together: the ranks under mpirun, and else logical devices. They
// must not ASSERT, since a part that left would hang the rest.

#include <cementite.hpp>
#include <functional>
#include <optional>

#include "support/files.hpp"
#include "support/reference_case.hpp"

namespace cementite::test {

using Body = std::function<void(const Context&)>;

bool under_mpirun();

/// On that many logical devices; under mpirun, on its ranks.
void on_parts(int count, const Body& body, RunOptions options = {});

/// On one part and on three; under mpirun, on its ranks.
void on_one_and_three(const Body& body);

/// On 2, 3, 4 and 7 logical devices; under mpirun, on its ranks.
void on_each_split(const Body& body);

/// Each split must give the figures of one part.
void expect_as_on_one_part(const std::function<Figures(const Context&)>& problem,
                           double rtol = 1e-9);

/// Notes figures that tell vectors apart, whatever the order of their dofs.
void note(Figures& figures, const std::string& name, const DofHandlerBase& dofs,
          const Vector<double>& u);

/// Smooth, of no symmetry, and different in each dof of a node.
Vector<double> wavy(const DofHandlerBase& dofs);

GridBase read_fixture(const Context& parts, const std::string& name,
                      const PartitionOptions& options = {});

/// Each cell goes to a part at random, and part 1 gets none if there are three or more.
PartitionOptions scattered();

/// A scratch folder of part 0 that all parts know.
class SharedFolder {
 public:
  explicit SharedFolder(const Context& parts);
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;
  ~SharedFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  /// Part 0 does it, and the others wait.
  void on_first(const std::function<void()>& action) const;

 private:
  Communicator ranks_;
  std::optional<ScratchFolder> own_;
  std::filesystem::path path_;
};

}  // namespace cementite::test
