#pragma once

// Carries out the assembly strategies as sequences of kernel launches. The routine's type is erased
// behind Kernels, so this code is compiled once.

#include <functional>
#include <limits>

#include "cementite/fem/assembly/scatter/stored_matrices.hpp"
#include "cementite/fem/assembly/strategy.hpp"

namespace cementite::detail {

/// One launch of a routine over a batch of items. The kernel either stores the element matrices and
/// vectors, or adds them to a target.
template <class T>
struct Job {
  enum Mode { store, add, add_atomically };

  Batch batch;
  Mode mode = store;

  StoredMatricesView<T> matrices{};  ///< for `store`: one element matrix for each item of the batch
  T* vectors = nullptr;              ///< for `store`: [item][local dof]

  Target<T> target{};  ///< for the modes that add
  SlotsView slots{};
  StoredLookup lookup{};  ///< for a tabulated element on a CPU

  /// The range of nodes that the job owns. A cell may run in several jobs, and only the job that
  /// owns the cell's first node stores its point data.
  Index first_node = 0;
  Index n_nodes = std::numeric_limits<Index>::max();

  [[nodiscard]] CEMENTITE_INLINE bool owns(Index node) const {
    return node >= first_node && node - first_node < n_nodes;
  }

  /// If set, these offsets divide the batch's list into patches, and each worker adds only to the
  /// rows of its own patch.
  const Index* patch_offsets = nullptr;
  Index n_patches = 0;
  Index nodes_per_patch = 0;
};

/// On a CPU, adds the rows of an item's whole Ke and fe to the job's target, for those of its
/// `nodes` that lie in [first_node, end_node).
template <class T>
void add_item_rows(const Job<T>& job, Index item, const Index* nodes, const T* Ke, const T* fe,
                   Index first_node, Index end_node);

/// The kernels of one routine on one element.
template <class T>
struct Kernels {
  StoredFormat format;

  /// Runs a job. It stores element matrices either in `format` or in full, as the job asks. If
  /// `adds` is set, it can also add to a target.
  std::function<void(const Job<T>&)> run;
  bool adds = false;

  /// Optional: assembles by summing each patch in scratch memory. Returns false, having done
  /// nothing, if the mesh does not suit that kernel.
  std::function<bool(const Target<T>&)> sum_patches = nullptr;
  bool patches_mirror = false;  ///< whether `sum_patches` assumes that Ke is symmetric

  bool once = false;  ///< whether the routine must run exactly once on each item
};

/// Computes the full Ke of up to 64 evenly spaced items, and reports to the plan's FailureView if
/// one is not symmetric.
template <class T>
void sample_symmetry(AssemblyPlan& plan, const Kernels<T>& kernels, bool with_vectors);

/// Assembles one plan into the target with the given strategy, or with a fallback where the
/// strategy cannot serve. `lanes` selects the GPU's division of the work. Without it, each worker
/// is a CPU thread that takes whole patches.
template <class T>
void assemble_with(Strategy strategy, bool lanes, AssemblyPlan& plan, const Kernels<T>& kernels,
                   const Target<T>& target);

}  // namespace cementite::detail
