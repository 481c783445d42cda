#pragma once

#include <vector>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/fem/assembly/assembler.hpp"

namespace cementite {

/// Point data for a routine: copy it in by value. It does not keep the data alive.
template <class Value>
class PointDataView {
 public:
  PointDataView() = default;
  PointDataView(const Value* committed, Value* stored, int n_points)
      : committed_(committed), stored_(stored), n_points_(n_points) {}

  /// The value as of the last commit().
  template <class Point>
  [[nodiscard]] CEMENTITE_INLINE const Value& committed(const Point& qp) const {
    return committed_[at(qp)];
  }

  /// Sets the new value. Of the runs of a routine on one cell, just one does so.
  template <class Point>
  CEMENTITE_INLINE void store(const Point& qp, const Value& value) const {
    if (place_of(qp).primary) stored_[at(qp)] = value;
  }

 private:
  template <class Point>
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex at(const Point& qp) const {
    return GlobalIndex{*place_of(qp).id} * n_points_ + qp.index();
  }

  const Value* committed_ = nullptr;
  Value* stored_ = nullptr;
  int n_points_ = 0;
};

/// A value at each quadrature point of each cell, on the device, for the routines of one
/// assembler. A routine may run more than once on a cell, so what it reads and what it stores are
/// kept apart until commit().
template <class Value>
class PointData {
 public:
  template <class Dofs, class Rule>
  explicit PointData(const Assembler<Dofs, Rule>& assembler, const Value& initial = {})
      : context_(assembler.dof_handler().context()),
        n_points_(assembler.n_points()),
        committed_(detail::allocate_filled(
            context_.space(), "Cementite::PointData::values",
            GlobalIndex{assembler.dof_handler().grid().n_cells()} * n_points_, initial)),
        stored_(detail::clone(context_.space(), committed_)) {}

  PointData(const PointData&) = delete;
  PointData(PointData&&) noexcept = default;
  PointData& operator=(const PointData&) = delete;
  PointData& operator=(PointData&&) = delete;
  ~PointData() = default;

  [[nodiscard]] PointDataView<Value> view() {
    return {committed_.data(), stored_.data(), n_points_};
  }

  /// Makes the stored values the committed ones.
  void commit() { Kokkos::deep_copy(context_.space(), committed_, stored_); }

  /// The values last stored, [cell][point].
  [[nodiscard]] std::vector<Value> to_host() const {
    return detail::to_host(context_.space(), stored_);
  }

 private:
  Context context_;  // first: it keeps Kokkos alive for the rest
  int n_points_;
  DeviceArray<Value> committed_;
  DeviceArray<Value> stored_;
};

}  // namespace cementite
