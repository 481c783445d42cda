#pragma once

// The strategies, as sequences of launches of a routine's kernels.

#include <functional>
#include <limits>

#include "cementite/fem/assembly/scatter/stored_matrices.hpp"
#include "cementite/fem/assembly/strategy.hpp"

namespace cementite::detail {

/// One launch of a routine over a batch of items.
template <class T>
struct Job {
  enum Mode { store, add, add_atomically };

  Batch batch;
  Mode mode = store;

  RecordsView<T> records{};  ///< to store: one for each item of the batch
  T* vectors = nullptr;      ///< to store: [item][local dof]

  Target<T> target{};  ///< to add
  SlotsView slots{};

  /// The nodes that the job is for. A cell may be in several jobs; the one that has its first node
  /// stores its point data.
  Index first_node = 0;
  Index n_nodes = std::numeric_limits<Index>::max();

  [[nodiscard]] CEMENTITE_INLINE bool owns(Index node) const {
    return node >= first_node && node - first_node < n_nodes;
  }

  /// If set, the batch is a list of patches, and each worker adds only to its patch's rows.
  const Index* patch_offsets = nullptr;
  Index n_patches = 0;
  Index nodes_per_patch = 0;
};

/// A routine, compiled for one element.
template <class T>
struct Kernels {
  RecordFormat format;

  /// Stores records, in the format above or in full. If `adds`, it can also add to a target.
  std::function<void(const Job<T>&)> run;
  bool adds = false;

  /// Optional: sums patches in scratch. Returns false, having done nothing, where it cannot.
  std::function<bool(const Target<T>&)> sum_patches = nullptr;
  bool patches_mirror = false;  ///< whether that takes Ke to be symmetric

  bool once = false;  ///< whether the routine must run just once on each item
};

/// Computes a few items in full, and notes in the plan's failure if one is not symmetric.
template <class T>
void sample_symmetry(AssemblyPlan& plan, const Kernels<T>& kernels, bool with_vectors);

/// Where `lanes` is false, each worker is a CPU thread that takes whole patches.
template <class T>
void assemble_with(Strategy strategy, bool lanes, AssemblyPlan& plan, const Kernels<T>& kernels,
                   const Target<T>& target);

}  // namespace cementite::detail
