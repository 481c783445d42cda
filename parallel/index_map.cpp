// An index map computes its global numbering, and leaves the exchanges to its Halo.

#include "cementite/parallel/index_map.hpp"

#include "cementite/core/error.hpp"
#include "cementite/parallel/halo/halo.hpp"

namespace cementite {

IndexMap::IndexMap(Context context, Index n_owned, std::vector<GlobalIndex> ghosts)
    : context_(std::move(context)),
      n_owned_(n_owned),
      first_owned_(communicator().sum_below(n_owned)),
      n_global_(communicator().sum(GlobalIndex{n_owned})),
      ghosts_(std::move(ghosts)) {
  make_halo(ghosts_.size());
}

IndexMap::IndexMap(const IndexMap& base, const std::vector<GlobalIndex>& more_ghosts)
    : IndexMap(base) {
  ghosts_.insert(ghosts_.end(), more_ghosts.begin(), more_ghosts.end());
  make_halo(0);
}

void IndexMap::make_halo(std::size_t n_sorted) {
  const detail::HaloPlan plan = detail::plan_halo(communicator(), n_owned_, ghosts_, n_sorted);
  if (communicator().size() > 1) halo_ = std::make_shared<detail::Halo>(context_, plan);
}

void IndexMap::begin_update(const void* owned, std::size_t entry_bytes) const {
  if (halo_) halo_->begin_update(owned, entry_bytes);
}

void IndexMap::end_update(const void* owned, void* ghosts, std::size_t entry_bytes) const {
  if (halo_) halo_->end_update(owned, ghosts, entry_bytes);
}

template <class T>
void IndexMap::begin_accumulate(const DeviceArray<T>& values, int width) const {
  if (width < 1 || std::cmp_less(values.size(), GlobalIndex{n_local()} * width)) {
    throw InputError(detail::text("cannot accumulate ", values.size(), " values at a width of ",
                                  width, " over ", n_local(),
                                  " local entries; give that many for each"));
  }
  if (halo_) {
    halo_->begin_accumulate(values.data() + GlobalIndex{n_owned_} * width, sizeof(T) * width);
  }
}

template <class T>
void IndexMap::end_accumulate(const DeviceArray<T>& values, int width) const {
  T* owned = values.data();
  if (halo_) halo_->end_accumulate(owned, owned + GlobalIndex{n_owned_} * width, width);
}

template void IndexMap::begin_accumulate(const DeviceArray<float>&, int) const;
template void IndexMap::begin_accumulate(const DeviceArray<double>&, int) const;
template void IndexMap::end_accumulate(const DeviceArray<float>&, int) const;
template void IndexMap::end_accumulate(const DeviceArray<double>&, int) const;

}  // namespace cementite
