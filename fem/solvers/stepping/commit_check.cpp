// Tries the commit that a callback has left out, to see whether the residual depends on it.

#include "cementite/fem/solvers/stepping/commit_check.hpp"

#include "cementite/fem/solvers/accuracy/error_control.hpp"

namespace cementite::detail {
namespace {

using PointBytes = DeviceArray<std::uint8_t>;

// The storage of PointData has the committed values first, and then the stored ones.
struct PointHalves {
  explicit PointHalves(const Lease& lease) {
    const std::size_t size = lease.size() / 2 * lease.entry_bytes();
    auto* first = static_cast<std::uint8_t*>(const_cast<void*>(lease.data()));
    committed = PointBytes(first, size);
    stored = PointBytes(first + size, size);
  }

  PointBytes committed, stored;
};

GlobalIndex checksum_of_points(const IndexMap& map, const PointBytes& bytes) {
  return checksum_of_bytes(map, bytes.data(), bytes.size());
}

// Keeps a copy of point data, and writes it back at the end.
class PointBackup {
 public:
  PointBackup(const ExecutionSpace& space, const Lease& lease)
      : space_(&space), live_(lease), saved_(lease) {
    for (PointBytes* half : {&saved_.committed, &saved_.stored}) {
      const PointBytes values = *half;
      *half = allocate<std::uint8_t>(space, "Cementite::Newton::point_backup",
                                     static_cast<GlobalIndex>(values.size()));
      copy_array(space, *half, values);
    }
  }

  void commit() const { copy_array(*space_, live_.committed, saved_.stored); }
  void restore_committed() const { copy_array(*space_, live_.committed, saved_.committed); }
  void restore_stored() const { copy_array(*space_, live_.stored, saved_.stored); }

 private:
  const ExecutionSpace* space_;
  PointHalves live_, saved_;
};

}  // namespace

template <class T>
CommitCheck<T>::CommitCheck(NewtonIteration<T>& newton)
    : newton_(&newton), data_(newton.point_data) {
  checksums_.reserve(data_.size());
  for (const HeldLease& data : data_) {
    checksums_.push_back(checksum_of_points(*newton.u.map(), PointHalves(*data.lease).committed));
  }
}

// At the solution, a commit leaves the residual of a plastic material as it is. It shows on the way
// back to the start of the step.
template <class T>
void CommitCheck<T>::require_commit(const Iterate<T>& before) {
  NewtonIteration<T>& newton = *newton_;
  const IndexMap& map = *newton.u.map();
  std::vector<PointBackup> pending;
  for (std::size_t k = 0; k < data_.size(); ++k) {
    const Lease& lease = *data_[k].lease;
    const PointHalves halves(lease);
    if (lease.state == Lease::State::current &&
        checksum_of_points(map, halves.committed) == checksums_[k] &&
        checksum_of_points(map, halves.stored) != checksums_[k]) {
      pending.emplace_back(map.context().space(), lease);
    }
  }
  if (pending.empty()) return;

  Iterate<T> solution{Vector<T>(newton.u.map())};
  newton.save(solution);
  const auto residual_at = [&](const Iterate<T>& state) {
    newton.restore(state);
    newton.stale_vectors.forget();
    newton.assemble_at_load();
    return newton.r;
  };
  const auto undo = [&] {
    for (const PointBackup& data : pending) data.restore_committed();
    for (const PointBackup& data : pending) data.restore_stored();
    newton.restore(solution);
  };
  Vector<T> without(newton.u.map()), lost(newton.u.map()), step(newton.u.map());
  try {
    for (const PointBackup& data : pending) data.commit();
    lost = residual_at(before);
    undo();
    without = residual_at(before);
    step = residual_at(solution);
  } catch (...) {
    undo();
    throw;
  }
  undo();
  axpby(-1, without, 1, lost);
  axpby(-1, without, 1, step);
  Vector<T> terms(newton.u.map());
  estimate_term_sizes(newton.K, solution.u, terms);
  const double noise = std::sqrt(epsilon_of<T>) * norm(without) + 100 * epsilon_of<T> * norm(terms);
  if (norm(lost) > 1e-4 * norm(step) + noise) {
    throw InputError(text("the step to the load ", newton.load, " has stored new values in point ",
                          "data that the residual depends on, and the next step would lose them; ",
                          "call their commit() in the callback of each step"));
  }
}

template class CommitCheck<float>;
template class CommitCheck<double>;

}  // namespace cementite::detail
