// Checks that the arguments of an update belong together.

#include "cementite/fem/optimization/detail/design_space.hpp"

namespace cementite::detail {
namespace {

struct CountMisplaced {
  BoundedVariables variables;

  KOKKOS_FUNCTION void operator()(Index k, double* counts) const {
    const double x = variables.x[k], range = variables.range(k);
    if (!is_finite(range) || range < 0) counts[0] += 1;
    if (!(x >= variables.lower[k] && x <= variables.upper[k])) counts[1] += 1;
  }
};

}  // namespace

DesignSpace::DesignSpace(const DesignVariables& variables) {
  if (const auto* cells = std::get_if<0>(&variables)) {
    grid_ = cells->get().grid();
    map_ = &grid_->cell_map();
    x_ = cells->get().view().values;
  } else if (const auto* vector = std::get_if<1>(&variables)) {
    vector_map_ = vector->get().map();
    map_ = vector_map_.get();
    x_ = vector->get().view().data;
  } else {
    std::vector<double>& list = std::get<2>(variables);
    x_ = list.data();
    size_ = static_cast<Index>(list.size());
  }
  if (map_ != nullptr) size_ = map_->n_owned();
}

DesignEntries DesignSpace::entries(const DesignValues& values, const std::string& what) const {
  if (!values.grid_ && !values.map_ && !values.list_) return {nullptr, values.uniform_};
  if (values.grid_ && values.grid_ == grid_) return {values.cells_.values};
  if (values.map_ && values.map_ == vector_map_) return {values.entries_.data};
  if (values.list_ && map_ == nullptr && std::ssize(*values.list_) == size_)
    return {values.list_->data()};
  throw InputError(text(what, " does not match the design variables; give one number, or ",
                        grid_         ? "cell data of their grid"
                        : vector_map_ ? "a vector of their index map"
                                      : text("a list of ", size_)));
}

BoundedVariables DesignSpace::within(const DesignBounds& bounds) const {
  if (!(bounds.move > 0 && bounds.move <= 1)) {
    throw InputError(text("the move limit is ", bounds.move,
                          "; give a fraction of the bounds' distance, above 0 and at most 1"));
  }
  const BoundedVariables variables{x_, entries(bounds.lower, "the lower bound"),
                                   entries(bounds.upper, "the upper bound"), bounds.move};
  const auto [unbounded, outside] = sums<2>("Cementite::check_design", CountMisplaced{variables});
  if (unbounded > 0) {
    throw InputError(text("the bounds of ", static_cast<GlobalIndex>(unbounded),
                          " design variables are not finite, or the lower exceeds the upper"));
  }
  if (outside > 0) {
    throw InputError(text(static_cast<GlobalIndex>(outside),
                          " design variables are NaN or lie outside their bounds, which are 0 and "
                          "1 unless others are given; start within them"));
  }
  return variables;
}

bool DesignSpace::same_layout(const DesignSpace& other) const {
  return map_ == other.map_ && size_ == other.size_;
}

std::shared_ptr<double> DesignSpace::allocate_zeros() const {
  if (map_ == nullptr) {
    const auto list = std::make_shared<std::vector<double>>(size_);
    return {list, list->data()};
  }
  const auto array = std::make_shared<DeviceArray<double>>(
      allocate_filled<double>(map_->context().space(), "Cementite::design::state", size_));
  return {array, array->data()};
}

// The library updates a vector's ghosts whenever it reads them.
void DesignSpace::update_ghosts() const {
  if (grid_) map_->update_ghosts(DeviceArray<double>(x_, grid_->n_cells()));
}

}  // namespace cementite::detail
