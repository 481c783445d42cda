// The launch sequences of the coloured, atomic and patch strategies, and the choice among them.

#include "cementite/fem/assembly/plan/schemes.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {
namespace {

template <class T>
class Schemes {
 public:
  Schemes(AssemblyPlan& plan, const Kernels<T>& kernels, const Target<T>& target, bool lanes)
      : plan_(plan), kernels_(kernels), target_(target), lanes_(lanes) {}

  void colored() {
    zero();
    const Coloring& coloring = plan_.coloring();
    for (std::size_t c = 0; c + 1 < coloring.offsets.size(); ++c) {
      const Index first = coloring.offsets[c];
      add({coloring.cells.data(), first, coloring.offsets[c + 1] - first}, false);
    }
  }

  void atomic() {
    zero();
    add({nullptr, 0, plan_.n_items()}, true);
  }

  // Each CPU thread takes patches, and adds its cells' rows directly to the matrix. Every entry
  // sums its cells in a fixed order, so the bits do not depend on the number of threads.
  void patches_by_threads() {
    const Index n_nodes = plan_.table().n_nodes;
    const int threads = plan_.space().concurrency();
    // Cells on a patch boundary are computed more than once, so the patches are few and large.
    const Patches& patches = plan_.patches(ceil_div(n_nodes, threads == 1 ? 1 : 2 * threads));
    Job<T> job = adding({patches.items.data()}, false);
    job.patch_offsets = patches.offsets.data();
    job.n_patches = patches.size();
    job.nodes_per_patch = patches.nodes_per_patch;
    job.n_nodes = n_nodes;
    kernels_.run(job);
  }

  // Stores the element matrices of one chunk at a time, and then each row gathers its entries.
  void patches_by_gathering() {
    if (target_.matrix == nullptr) {
      kernels_.run(storing({nullptr, 0, plan_.n_items()}));
    } else {
      const Chunks& chunks = plan_.chunks(kernels_.once ? plan_.n_items() : matrices_in_buffer());
      for (Index c = 0; c + 1 < static_cast<Index>(chunks.offsets.size()); ++c) {
        const Index first = chunks.offsets[c];
        Job<T> job = storing({chunks.items.data(), first, chunks.offsets[c + 1] - first});
        job.first_node = c * chunks.nodes_per_chunk;
        job.n_nodes = min(chunks.nodes_per_chunk, plan_.table().n_nodes - job.first_node);
        kernels_.run(job);
        const Index* sources = chunks.sources.data();
        if (!lanes_ || plan_.needs_search() ||
            !gather_rows(plan_, job.matrices, sources, job.first_node, job.n_nodes, target_)) {
          gather_rows_by_node(plan_, job.matrices, sources, job.first_node, job.n_nodes, target_);
        }
      }
    }
    if (target_.vector != nullptr) {
      gather_vector(plan_, vectors(), target_.vector, target_.overwrite);
    }
  }

  // Whether patches_by_threads or patches_by_gathering would run a cell more than once.
  [[nodiscard]] bool patches_overlap() const {
    if (!lanes_ && kernels_.adds) return plan_.space().concurrency() > 1;
    return target_.matrix != nullptr && matrices_in_buffer() < plan_.n_items();
  }

 private:
  void zero() {
    if (!target_.overwrite) return;
    const auto clear = [&](T* values, GlobalIndex size) {
      if (values != nullptr) fill(plan_.space(), DeviceArray<T>(values, size), T(0));
    };
    clear(target_.matrix, target_.n_entries);
    clear(target_.vector, plan_.dofs().map()->n_local());
  }

  [[nodiscard]] Index matrices_in_buffer() const {
    const GlobalIndex bytes = kernels_.format.size() * static_cast<GlobalIndex>(sizeof(T));
    return static_cast<Index>(
        std::clamp<GlobalIndex>(plan_.buffer_limit() / bytes, 1, max(1, plan_.n_items())));
  }

  T* vectors() { return target_.vector != nullptr ? element_vectors<T>(plan_) : nullptr; }

  Job<T> storing(const Batch& batch) {
    Job<T> job{batch};
    if (target_.matrix != nullptr) {
      T* values = plan_.buffer<T>(AssemblyPlan::matrices,
                                  GlobalIndex{batch.count} * kernels_.format.size());
      job.matrices = make_stored_view(values, kernels_.format, batch.count);
    }
    job.vectors = vectors();
    return job;
  }

  Job<T> adding(const Batch& batch, bool atomically) {
    Job<T> job{batch, atomically ? Job<T>::add_atomically : Job<T>::add};
    job.target = target_;
    if (target_.matrix != nullptr) job.slots = plan_.slots();
    if (!lanes_) job.lookup = stored_lookup(plan_, {plan_.n_dofs()});
    return job;
  }

  void add(const Batch& batch, bool atomically) {
    if (kernels_.adds) return kernels_.run(adding(batch, atomically));
    // These kernels cannot add to K. Their lanes hold tiles, which would scatter with poor
    // locality, so the element matrices are stored first and then added row by row.
    for (Index done = 0; done < batch.count;) {
      const Batch part{batch.list, batch.first + done,
                       min(matrices_in_buffer(), batch.count - done)};
      const Job<T> job = storing(part);
      kernels_.run(job);
      scatter_matrices(plan_, stored_lookup(plan_, kernels_.format), job.matrices, job.vectors,
                       part, target_, atomically);
      done += part.count;
    }
  }

  AssemblyPlan& plan_;
  const Kernels<T>& kernels_;
  const Target<T>& target_;
  bool lanes_;
};

}  // namespace

template <class T>
void add_item_rows(const Job<T>& job, Index item, const Index* nodes, const T* Ke, const T* fe,
                   Index first_node, Index end_node) {
  const StoredLookup& lookup = job.lookup;
  const Target<T>& target = job.target;
  const bool atomically = job.mode == Job<T>::add_atomically;
  const int n = lookup.n_dofs;
  const auto end_of = [&](int local) {
    return local + 1 < lookup.n_nodes ? lookup.node_dofs[local + 1] : n;
  };
  for (int local = 0; local < lookup.n_nodes; ++local) {
    const Index node = nodes[local];
    if (node < first_node || node >= end_node) continue;
    const int first = lookup.node_dofs[local];
    const int height = end_of(local) - first;
    for (int a = 0; a < height && target.vector != nullptr; ++a)
      add(target.vector + target.rows.first_dofs[node] + a, fe[first + a], atomically);
    const NodeRow row = target.rows.row(node);
    const GlobalIndex pairs = (GlobalIndex{item} * lookup.n_nodes + local) * lookup.n_nodes;
    for (int other = 0; other < lookup.n_nodes; ++other) {
      T* to = target.matrix + row.start + row.at(0, job.slots[pairs + other], 0);
      const T* from = Ke + first * n + lookup.node_dofs[other];
      const int width = end_of(other) - lookup.node_dofs[other];
      for (int a = 0; a < height; ++a, to += row.row_stride, from += n) {
        for (int b = 0; b < width; ++b) add(to + b, from[b], atomically);
      }
    }
  }
}

template <class T>
void sample_symmetry(AssemblyPlan& plan, const Kernels<T>& kernels, bool with_vectors) {
  const Index count = min(plan.n_items(), 64);
  if (count == 0) return;
  const Index step = plan.n_items() / count;
  const StoredFormat format{plan.n_dofs(), 0, kernels.format.interleaved};
  Job<T> job{{nullptr, step / 2, count, step}};
  job.matrices = make_stored_view(
      plan.buffer<T>(AssemblyPlan::matrices, GlobalIndex{count} * format.size()), format, count);
  job.vectors = with_vectors ? element_vectors<T>(plan) : nullptr;
  job.n_nodes = 0;  // the job owns no node, so it stores no point data
  kernels.run(job);
  check_symmetry(plan, job.matrices, job.batch);
}

template <class T>
void assemble_with(Strategy strategy, bool lanes, AssemblyPlan& plan, const Kernels<T>& kernels,
                   const Target<T>& target) {
  if (plan.table().n_nodes == 0) return;
  Schemes<T> schemes(plan, kernels, target, lanes);
  bool mirrored = kernels.format.symmetric();
  if (target.matrix != nullptr ? plan.needs_search() : !kernels.adds) {
    schemes.patches_by_gathering();
  } else if (strategy == Strategy::atomic) {
    schemes.atomic();
  } else if (strategy == Strategy::colored || (kernels.once && schemes.patches_overlap())) {
    schemes.colored();
  } else if (!lanes && kernels.adds) {
    schemes.patches_by_threads();
  } else if (kernels.sum_patches && kernels.sum_patches(target)) {
    mirrored = kernels.patches_mirror;
  } else {
    schemes.patches_by_gathering();
  }
  if (mirrored) sample_symmetry(plan, kernels, target.vector != nullptr);
}

template void add_item_rows(const Job<float>&, Index, const Index*, const float*, const float*,
                            Index, Index);
template void add_item_rows(const Job<double>&, Index, const Index*, const double*, const double*,
                            Index, Index);
template void sample_symmetry(AssemblyPlan&, const Kernels<float>&, bool);
template void sample_symmetry(AssemblyPlan&, const Kernels<double>&, bool);
template void assemble_with(Strategy, bool, AssemblyPlan&, const Kernels<float>&,
                            const Target<float>&);
template void assemble_with(Strategy, bool, AssemblyPlan&, const Kernels<double>&,
                            const Target<double>&);

}  // namespace cementite::detail
