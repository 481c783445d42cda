#pragma once

// A compiled routine with its grid, handler, assembler, K and f, behind an interface that needs no
// Kokkos. The checks are then compiled once, and not by the GPU's compiler.

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assembly/reference.hpp"
#include "cementite/fem/assembly/strategy.hpp"

namespace cementite::test {

enum class Storage { csr, wide_offsets, blocks };

struct Settings {
  Strategy strategy = Strategy::automatic;
  bool lanes = false;  ///< on the host: run the GPU's kernels, with teams of one lane
  std::optional<std::vector<FacetIndex>> items = std::nullopt;  ///< by default all cells
  GlobalIndex buffer_limit = 0;                                 ///< by default the library's
  bool speculative = false;  ///< as if the routine might carry values through its loops
};

/// What ElementMatrices holds and does.
struct Stored {
  std::vector<double> matrices;
  std::vector<double> vectors;
  std::vector<double> diagonal;
  std::vector<double> product;  ///< with w
};

/// The cells of a Schedule, and the handler's nodes in them: [patch][batch][cell][local node].
struct Batches {
  Index nodes_per_patch = 0;
  std::vector<std::vector<std::vector<std::vector<Index>>>> nodes;
};

using Steps = std::vector<std::vector<std::array<Index, 3>>>;

enum class Foreign { matrix, vector, element_matrices };

class Rig {
 public:
  virtual ~Rig() = default;

  [[nodiscard]] virtual std::vector<Index> cell_dofs() const = 0;
  virtual void move_nodes(const std::function<void(double*)>& move) = 0;
  virtual void allocate(Storage storage) = 0;
  virtual void fill(double value) = 0;
  [[nodiscard]] virtual System system() const = 0;

  /// A new assembler, with new point data.
  virtual void prepare(const Settings& settings) = 0;
  virtual void run(bool overwrite) = 0;
  virtual void commit() = 0;
  [[nodiscard]] virtual std::vector<double> history() const = 0;

  /// Makes the assembler's element matrices, or refills them; f gets the sum of the fe.
  virtual Stored store() = 0;

  /// Assembles into something that belongs to another handler or assembler.
  virtual void run_into(Foreign what) = 0;

  /// After a run. Nothing where the plan has no schedule.
  [[nodiscard]] virtual std::optional<Batches> batches(int batch_size) const = 0;

  /// For each step of each round of a warp, its lanes' row node, column node and turn.
  [[nodiscard]] virtual Steps steps(Index nodes_per_patch) const = 0;
};

struct Case {
  std::string name;
  std::vector<Index> counts;  ///< of a box of many patches
  Physics physics;
  bool single = false;
  bool matrix = true;
  bool vector = true;
  std::unique_ptr<Rig> (*make)(const MeshData& mesh, bool first_visit) = nullptr;
};

// Each list is named for the kernel that sums its cases on a GPU.
std::vector<Case> patch_cases();
std::vector<Case> row_cases();
std::vector<Case> tile_cases();

/// [-1, 1] along each axis.
MeshData box(Shape shape, const std::vector<Index>& counts);

/// Whether `Settings::lanes` makes a difference.
bool on_host();

}  // namespace cementite::test
