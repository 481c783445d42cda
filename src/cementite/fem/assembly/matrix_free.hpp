#pragma once

#include <functional>
#include <memory>

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/detail/product_kernels.hpp"
#include "cementite/fem/assembly/physics.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {
namespace detail {

/// The kernels of a physics on one block of cells. They fill element vectors.
template <class T>
struct PhysicsKernels {
  std::shared_ptr<Plan> plan;  // first: it keeps Kokkos alive for the rest
  std::function<void(Plan&)> check_cells;
  std::function<void(Plan&, const T* x, T* vectors)> multiply;
  std::function<void(Plan&, T* vectors)> diagonal;
};

template <class E, bool Lanes, class Physics, class T = typename E::Scalar>
PhysicsKernels<T> compiled_physics(const Physics& physics) {
  using Job = PhysicsJob<Physics, T>;
  return {nullptr,
          [](Plan& plan) {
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

/// The routine whose fe is Ke x or, with no x, the diagonal of Ke.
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

template <class E, class Physics, class T = typename E::Scalar>
PhysicsKernels<T> tabulated_physics(const Physics& physics) {
  const auto multiply = [physics](Plan& plan, const T* x, T* vectors) {
    TabulatedCellKernel<E, ActionRoutine<Physics, T>, Output::vector>::launch(
        plan, {physics, {x}}, {{nullptr, 0, plan.n_items()}, Job<T>::store, {}, vectors});
  };
  return {nullptr, [multiply](Plan& plan) { multiply(plan, nullptr, element_vectors<T>(plan)); },
          multiply, [multiply](Plan& plan, T* vectors) { multiply(plan, nullptr, vectors); }};
}

template <class T, bool Lanes, class Dofs, class Physics, class Rule>
std::vector<PhysicsKernels<T>> physics_kernels(const Dofs& dofs, const Physics& physics,
                                               const Rule& rule) {
  std::vector<PhysicsKernels<T>> parts;
  for (const auto& plan : make_plans(dofs, select_all_cells(dofs), rule_points(rule))) {
    Elements<Dofs, Rule, T, Domain::cells>::visit(*plan, [&](auto element) {
      using E = typename decltype(element)::type;
      if constexpr (E::tabulated) {
        parts.push_back(tabulated_physics<E>(physics));
      } else {
        parts.push_back(compiled_physics<E, Lanes>(physics));
      }
    });
    parts.back().plan = plan;
  }
  return parts;
}

struct MatrixFreeAccess;

}  // namespace detail

/// The matrix of a physics on a dof handler of one field, never stored: each product works it out
/// anew from the nodes, and gives the same bits on every run.
///
/// It keeps a copy of the physics. An inverted cell is an InputError, at construction or at the
/// first use after the grid's nodes have moved.
template <class T = double>
class MatrixFree final : public LinearOperator<T> {
 public:
  template <class Dofs, class Physics, detail::IsRule Rule = DefaultQuadrature>
  MatrixFree(const Dofs& dofs, const Physics& physics, const Rule& rule = {})
      : MatrixFree(detail::physics_kernels<T, on_gpu>(dofs, physics, rule), physics) {}

  MatrixFree(const MatrixFree&) = delete;
  MatrixFree(MatrixFree&&) noexcept = default;
  MatrixFree& operator=(const MatrixFree&) = delete;
  MatrixFree& operator=(MatrixFree&&) = delete;
  ~MatrixFree() override = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override {
    return parts_[0].plan->dofs().map();
  }

  void apply(const Vector<T>& x, Vector<T>& y) const override {
    detail::require_same_map(map(), x.map(), "the matrix-free operator and x");
    detail::require_same_map(map(), y.map(), "the matrix-free operator and y");
    if (&x == &y) throw InputError("y = A x needs two different vectors; copy x first");
    detail::Reads reads = detail::vectors_read_by(x.view());
    for (const detail::VectorRead& read : reads_(plans_)) reads.push_back(read);
    sum(reads, y, [&](const Part& part, T* to) { part.multiply(*part.plan, x.view().data, to); });
  }

  [[nodiscard]] Vector<T> diagonal() const override {
    Vector<T> result(map());
    sum(reads_(plans_), result, [](const Part& part, T* to) { part.diagonal(*part.plan, to); });
    return result;
  }

 private:
  friend struct detail::MatrixFreeAccess;
  using Part = detail::PhysicsKernels<T>;

  template <class Physics>
  MatrixFree(std::vector<Part> parts, const Physics& physics)
      : parts_(std::move(parts)), reads_([physics](const detail::Plans& plans) {
          detail::require_same_points(plans, physics);
          return detail::vectors_read_by(physics);
        }) {
    for (const Part& part : parts_) plans_.push_back(part.plan);
    reads_(plans_);  // refuses a physics that cannot run
    check_cells();
  }

  // Once for each state of the grid, so that a product need not wait for the device.
  void check_cells() const {
    const int version = parts_[0].plan->dofs().grid().coordinates_version();
    if (version == checked_version_) return;
    detail::run_plans(plans_, {}, [&](std::size_t k) { parts_[k].check_cells(*plans_[k]); });
    checked_version_ = version;
  }

  template <class Fill>
  void sum(const detail::Reads& reads, Vector<T>& y, const Fill& fill) const {
    check_cells();
    detail::overlap(plans_, reads, [&](std::size_t k) {
      T* vectors = detail::element_vectors<T>(*plans_[k]);
      fill(parts_[k], vectors);
      detail::gather_vector<T>(*plans_[k], vectors, y.view().data, k == 0);
    });
  }

  std::vector<Part> parts_;
  detail::Plans plans_;  // theirs
  // What the physics reads. Its views may go stale, so each product asks again.
  std::function<detail::Reads(const detail::Plans&)> reads_;
  mutable int checked_version_ = -1;
};

namespace detail {

/// For tests, on the host, of how a GPU spreads the work.
struct MatrixFreeAccess {
  template <class T, class Rule, class Dofs, class Physics>
  static MatrixFree<T> over_lanes(const Dofs& dofs, const Physics& physics) {
    return MatrixFree<T>(physics_kernels<T, true>(dofs, physics, Rule{}), physics);
  }
};

}  // namespace detail
}  // namespace cementite
