#pragma once

#include <functional>
#include <memory>

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/detail/product_kernels.hpp"
#include "cementite/fem/assembly/physics.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {
namespace detail {

/// The kernels of a physics on the grid's cell type. They fill element vectors.
template <class T>
struct PhysicsKernels {
  std::function<void(Plan&)> check_cells;
  std::function<void(Plan&, const T* x, T* vectors)> multiply;
  std::function<void(Plan&, T* vectors)> diagonal;
};

template <class E, bool Lanes, class Physics, class T = typename E::Scalar>
PhysicsKernels<T> physics_kernels(const Physics& physics) {
  using Job = PhysicsJob<Physics, T>;
  return {[](Plan& plan) {
            launch_cells(plan.space(), "Cementite::MatrixFree::check", plan.n_items(),
                         OrientationKernel<E>{plan.items(), plan.failure()});
          },
          [physics](Plan& plan, const T* x, T* vectors) {
            multiply_cells<E, Lanes>(plan.space(),
                                     Job{physics, plan.items(), plan.n_items(), x, vectors});
          },
          [physics](Plan& plan, T* vectors) {
            const Job job{physics, plan.items(), plan.n_items(), nullptr, vectors};
            launch_cells(plan.space(), "Cementite::MatrixFree::diagonal", plan.n_items(),
                         PointwiseKernel<E, Physics, true>{job});
          }};
}

template <class T, class Rule, bool Lanes, class Dofs, class Physics>
PhysicsKernels<T> physics_kernels(const Dofs& dofs, const Physics& physics) {
  PhysicsKernels<T> kernels;
  visit(dofs.grid(), [&](auto cell) {
    kernels = physics_kernels<ElementOf<Dofs, decltype(cell), Rule, T>, Lanes>(physics);
  });
  return kernels;
}

struct MatrixFreeAccess;

}  // namespace detail

/// The matrix of a physics on a dof handler of one field, never stored: each product works it out
/// anew from the vertices, and gives the same bits on every run.
///
/// It keeps a copy of the physics, so whatever that has views of must outlive it. An inverted cell
/// is an InputError, at construction or at the first use after the grid's nodes have moved.
template <class T = double>
class MatrixFree final : public LinearOperator<T> {
 public:
  template <class Dofs, class Physics, detail::IsRule Rule = DefaultQuadrature>
  MatrixFree(const Dofs& dofs, const Physics& physics, Rule = {})
      : MatrixFree(detail::physics_kernels<T, Rule, on_gpu>(dofs, physics), dofs, nullptr) {}

  MatrixFree(const MatrixFree&) = delete;
  MatrixFree(MatrixFree&&) noexcept = default;
  MatrixFree& operator=(const MatrixFree&) = delete;
  MatrixFree& operator=(MatrixFree&&) = delete;
  ~MatrixFree() override = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override {
    return plan_->dofs().map();
  }

  void apply(const Vector<T>& x, Vector<T>& y) const override {
    detail::require_same_map(map(), x.map(), "the matrix-free operator and x");
    detail::require_same_map(map(), y.map(), "the matrix-free operator and y");
    check_cells();
    map()->update_ghosts(x.values());
    kernels_.multiply(*plan_, x.view().data, vectors());
    detail::gather_vector<T>(*plan_, vectors(), y.view().data, true);
  }

  [[nodiscard]] Vector<T> diagonal() const override {
    check_cells();
    Vector<T> result(map());
    kernels_.diagonal(*plan_, vectors());
    detail::gather_vector<T>(*plan_, vectors(), result.view().data, true);
    return result;
  }

 private:
  friend struct detail::MatrixFreeAccess;

  MatrixFree(detail::PhysicsKernels<T> kernels, const DofHandlerBase& dofs, std::nullptr_t)
      : plan_(std::make_unique<detail::Plan>(dofs)), kernels_(std::move(kernels)) {
    check_cells();
  }

  // Once for each state of the grid, so that a product need not wait for the device.
  void check_cells() const {
    const int version = plan_->dofs().grid().coordinates_version();
    if (version == checked_version_) return;
    kernels_.check_cells(*plan_);
    plan_->throw_failure();
    checked_version_ = version;
  }

  [[nodiscard]] T* vectors() const {
    const GlobalIndex size = GlobalIndex{plan_->n_items()} * plan_->dofs().ndofs_per_cell();
    return plan_->buffer<T>(detail::Plan::vectors, size);
  }

  std::unique_ptr<detail::Plan> plan_;  // first: it keeps Kokkos alive for the rest
  detail::PhysicsKernels<T> kernels_;
  mutable int checked_version_ = -1;
};

namespace detail {

/// For tests, on the host, of how a GPU spreads the work.
struct MatrixFreeAccess {
  template <class T, class Rule, class Dofs, class Physics>
  static MatrixFree<T> over_lanes(const Dofs& dofs, const Physics& physics) {
    return {physics_kernels<T, Rule, true>(dofs, physics), dofs, nullptr};
  }
};

}  // namespace detail
}  // namespace cementite
