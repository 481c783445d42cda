#pragma once

// The matrix-free operator, which computes the product K x from a physics without storing K.

#include <functional>
#include <memory>

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/matrix_free/curved_tetrahedra.hpp"
#include "cementite/fem/assembly/matrix_free/product_kernels.hpp"
#include "cementite/fem/assembly/physics.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {
namespace detail {

/// What a matrix-free operator does with the cells of a plan: check their geometry, or sum Ke x or
/// the diagonal of Ke into y.
enum class PhysicsTask { check_cells, multiply, diagonal };

template <class T>
using PhysicsKernels =
    std::function<void(ProductPlan&, PhysicsTask, const T* x, T* y, bool overwrite)>;

/// The element routine whose fe is Ke x or, if x is null, the diagonal of Ke. It serves tabulated
/// elements.
template <class Physics, class T>
struct ActionRoutine {
  Physics physics;
  VectorView<const T> x;

  template <class Cell, class Load>
  CEMENTITE_INLINE void operator()(const Cell& cell, Load& fe) const {
    using Field = PointField<typename Cell::Element>;
    for (const auto& qp : cell.quadrature_points()) {
      const bool product = x.data != nullptr;
      auto flux = Field::flux(
          physics, cell, qp, product ? Field::value(qp.function_value(x)) : typename Field::Value{},
          product ? Field::gradient(qp.function_gradient(x)) : typename Field::Gradient{});
      for (const auto i : cell.test_functions()) {
        const auto v = Field::value(qp.shape_value(i));
        const auto grad_v = Field::gradient(qp.shape_gradient(i));
        if (!product) flux = Field::flux(physics, cell, qp, v, grad_v);
        const int c = i.component();
        fe(i) += qp.dV() * Field::tested(flux, c, v[c], grad_v[c]);
      }
    }
  }
};

template <class E, bool Lanes, class Physics, class T>
void run_physics(ProductPlan& plan, const Physics& physics, PhysicsTask task, const T* x, T* y,
                 bool overwrite) {
  AssemblyPlan& cells = *plan.cells;
  const PhysicsJob<Physics, T> job{physics, cells.items(), cells.n_items(), x};
  if constexpr (E::tabulated) {
    if constexpr (E::dim == 3 && PointField<E>::n_components <= 3) {
      using Curved = CurvedTetrahedronKernel<Physics, T, PointField<E>::n_components>;
      if (task == PhysicsTask::multiply && Curved::suits(cells))
        return Curved::multiply(plan, job, y, overwrite);
    }
    T* vectors = element_vectors<T>(cells);
    CellKernel<E, ActionRoutine<Physics, T>, Output::vector>::launch(
        cells, {physics, {x}}, {{nullptr, 0, cells.n_items()}, Job<T>::store, {}, vectors});
    if (task != PhysicsTask::check_cells) gather_vector<T>(cells, vectors, y, overwrite);
  } else {
    if (task == PhysicsTask::multiply) {
      multiply_cells<E, Lanes>(plan, job, y, overwrite);
    } else if (task == PhysicsTask::diagonal) {
      sum_cells<E>(plan, "Cementite::MatrixFree::diagonal", PointwiseKernel<E, Physics, true>{job},
                   y, overwrite);
    } else {
      launch_cells(cells.space(), "Cementite::MatrixFree::check", cells.n_items(),
                   OrientationKernel<E>{cells.items(), cells.failure()});
      if constexpr (has_voxel_kernel<E>) plan.voxel = voxel_size(cells);
    }
  }
}

/// Erases the types of the physics and the dof handler. The element is chosen at each call, since
/// cells that are straight now may be curved after the nodes move.
template <class T, bool Lanes, class Dofs, class Rule, class Physics>
PhysicsKernels<T> physics_kernels(const Physics& physics) {
  return [physics](ProductPlan& plan, PhysicsTask task, const T* x, T* y, bool overwrite) {
    Elements<Dofs, Rule, T, Domain::cells>::visit(*plan.cells, [&](auto element) {
      run_physics<typename decltype(element)::type, Lanes>(plan, physics, task, x, y, overwrite);
    });
  };
}

template <class Rule>
Plans plans_of_cells(const DofHandlerBase& dofs, const Rule& rule) {
  return make_plans(dofs, select_all_cells(dofs), rule_points(rule));
}

struct MatrixFreeAccess;

}  // namespace detail

/// The matrix of a physics on a dof handler with one field, as an operator. The matrix is never
/// stored: each product recomputes it from the nodes' coordinates, and gives the same bits on every
/// run.
///
/// The operator keeps a copy of the physics. An inverted cell causes an InputError, at construction
/// or at the first use after the grid's nodes have moved.
template <class T = double>
class MatrixFree final : public LinearOperator<T> {
 public:
  /// Covers all cells that have dofs. Throws an InputError if a view in the physics does not match
  /// the dof handler or the rule.
  template <class Dofs, class Physics, detail::IsRule Rule = DefaultQuadrature>
  MatrixFree(const Dofs& dofs, const Physics& physics, const Rule& rule = {})
      : MatrixFree(detail::plans_of_cells(dofs, rule),
                   detail::physics_kernels<T, on_gpu, Dofs, Rule>(physics), physics) {}

  MatrixFree(const MatrixFree&) = delete;
  MatrixFree(MatrixFree&&) noexcept = default;
  MatrixFree& operator=(const MatrixFree&) = delete;
  MatrixFree& operator=(MatrixFree&&) = delete;
  ~MatrixFree() override = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override {
    return plans_[0]->dofs().map();
  }

  /// Computes y = K x. Throws an InputError if x and y are the same vector, or if either has
  /// another index map than the operator.
  void apply(const Vector<T>& x, Vector<T>& y) const override {
    detail::require_same_map(map(), x.map(), "the matrix-free operator and x");
    detail::require_same_map(map(), y.map(), "the matrix-free operator and y");
    if (&x == &y) throw InputError("y = A x needs two different vectors; copy x first");
    detail::Reads reads = detail::vectors_read_by(x.view());
    for (const detail::VectorRead& read : reads_(plans_)) reads.push_back(read);
    sum(reads, Task::multiply, x.view().data, y);
  }

  /// Computes the diagonal of K, as a Jacobi preconditioner needs it.
  [[nodiscard]] Vector<T> diagonal() const override {
    Vector<T> result(map());
    sum(reads_(plans_), Task::diagonal, nullptr, result);
    return result;
  }

 private:
  friend struct detail::MatrixFreeAccess;
  using Task = detail::PhysicsTask;

  template <class Physics>
  MatrixFree(detail::Plans plans, detail::PhysicsKernels<T> kernels, const Physics& physics)
      : plans_(std::move(plans)),
        kernels_(std::move(kernels)),
        reads_([physics](const detail::Plans& own) { return detail::reads_of(own, physics); }) {
    for (const auto& plan : plans_) products_.push_back({plan});
    reads_(plans_);  // throws if the physics cannot run on these plans
    check_cells();
  }

  // Checks for inverted cells once for each version of the grid's coordinates, so that a product
  // need not wait for the device.
  void check_cells() const {
    const int version = plans_[0]->dofs().grid().coordinates_version();
    if (version == checked_version_) return;
    detail::run_plans(plans_, {}, [&](std::size_t k) {
      kernels_(products_[k], Task::check_cells, nullptr, nullptr, false);
    });
    checked_version_ = version;
  }

  void sum(const detail::Reads& reads, Task task, const T* x, Vector<T>& y) const {
    check_cells();
    detail::overlap(plans_, reads,
                    [&](std::size_t k) { kernels_(products_[k], task, x, y.view().data, k == 0); });
  }

  detail::Plans plans_;  // declared first, to keep Kokkos alive for the other members
  mutable std::vector<detail::ProductPlan> products_;
  detail::PhysicsKernels<T> kernels_;
  // Lists the vectors that the physics reads. Its views may go stale, so each product asks again.
  std::function<detail::Reads(const detail::Plans&)> reads_;
  mutable int checked_version_ = -1;
};

namespace detail {

/// Gives the library an operator's plans, and lets tests run the GPU's product kernels on the host.
struct MatrixFreeAccess {
  template <class T>
  static const Plans& plans(const MatrixFree<T>& A) {
    return A.plans_;
  }

  template <class T, class Rule, class Dofs, class Physics>
  static MatrixFree<T> over_lanes(const Dofs& dofs, const Physics& physics) {
    return MatrixFree<T>(plans_of_cells(dofs, Rule{}),
                         physics_kernels<T, true, Dofs, Rule>(physics), physics);
  }
};

}  // namespace detail
}  // namespace cementite
