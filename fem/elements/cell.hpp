#pragma once

// The interface of the `cell` and the `qp` that an element routine is given, stated as concepts.
// Their types are internal and differ from kernel to kernel, so a routine is a template. It may
// constrain its parameter with a concept, but need not.

#include <concepts>
#include <type_traits>
#include <utility>

#include "cementite/core/index.hpp"
#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/detail/field_index.hpp"

namespace cementite {
namespace detail {

/// The type of `qp` in `for (const auto& qp : cell.quadrature_points())`.
template <class Cell>
using PointOf = decltype(*std::declval<const Cell&>().quadrature_points().begin());

/// The type of `i` in `for (auto i : cell.test_functions(field<F>))`.
template <class Cell, int F = 0>
using TestFunctionOf =
    decltype(*std::declval<const Cell&>().test_functions(FieldIndex<F>{}).begin());

/// The type of `j` in `for (auto j : cell.trial_functions(field<F>))`.
template <class Cell, int F = 0>
using TrialFunctionOf =
    decltype(*std::declval<const Cell&>().trial_functions(FieldIndex<F>{}).begin());

template <class Cell, int F>
inline constexpr int components_of = Cell::Element::template Field<F>::n_components;

template <class Cell, int F, class Entry>
using PerComponent =
    std::conditional_t<components_of<Cell, F> == 1, Entry, Vec<components_of<Cell, F>, Entry>>;

/// A position or a direction in the space of a cell.
template <class Cell>
using SpatialVecOf = Vec<Cell::dim, typename Cell::Scalar>;

/// A value of field F: a number for a scalar field, and a Vec for a vector field.
template <class Cell, int F = 0>
using FieldValueOf = PerComponent<Cell, F, typename Cell::Scalar>;

/// A gradient of field F: a Vec for a scalar field, and for a vector field a Tensor with a row for
/// each component.
template <class Cell, int F = 0>
using FieldGradientOf = PerComponent<Cell, F, SpatialVecOf<Cell>>;

}  // namespace detail

// The members are documented above each concept, because Doxygen drops comments inside one.
// clang-format off

/// A test function `i` or a trial function `j`, from the loops of a RoutineCell.
///
/// It indexes `Ke(i, j)` and `fe(i)`, and is the argument of the `shape_` calls of a FieldPoint. It
/// converts to its local dof number in CellValues, in FacetValues and in a routine that declares
/// `whole_matrix`, but not in an ordinary routine.
///
/// - `component()`: the one component of the field in which the function is not 0.
template <class Function>
concept ShapeFunction = requires(const Function& i) {
  { i.component() } -> std::same_as<int>;
};

/// The `qp` of any routine: a quadrature point that has been mapped to a cell or a facet.
///
/// It also selects the point's entry of a PointData, as in `state.committed(qp)`. It refers to its
/// cell, and must not outlive it.
///
/// - `index()`: the point's number in its cell or facet, from 0.
/// - `position()`: the point's coordinates in space.
/// - `dV()`: the weight times the volume element or, on a facet, times the surface element. On an
///   embedded cell, it is an area or a length.
template <class Point, class Cell>
concept RoutinePoint = requires(const Point& qp) {
  { qp.index() } -> std::same_as<int>;
  { qp.position() } -> std::same_as<detail::SpatialVecOf<Cell>>;
  { qp.dV() } -> std::same_as<typename Cell::Scalar>;
};

/// A `qp` in a cell or on a facet, at which the field F and its shape functions can be evaluated.
///
/// `i` is a test or a trial function of the field. `u` is the `view()` of a vector of the
/// assembler's dof handler, for which a pointer stands below. `field<F>` may be left out for the
/// first field. Gradients are taken in space, and on an embedded cell they are tangent to the cell.
///
/// - `shape_value(i)`: the shape function N_i, which is a number for a scalar field and a Vec
///   for a vector field.
/// - `shape_gradient(i)`: its gradient. The type derives from a Vec for a scalar field, and from a
///   Tensor with a row for each component for a vector field. It may differ between test and trial
///   functions.
/// - `function_value(u, field<F>)`: the field's value, which is the sum of u_i N_i. It is 0 on a
///   cell that lacks the field.
/// - `function_gradient(u, field<F>)`: the field's gradient.
///
/// In place of `u`, these two also take a FieldView. The calls below need an assembler or an
/// integral, and each maps the point anew, so keep them out of the innermost loop where you can.
///
/// - `shape_hessian(i)`, `function_hessian(u, field<F>)`: the second derivatives in space, as a
///   Tensor, or for a vector field a Vec of them. On an embedded cell they are covariant.
/// - `reference_position()`, `shape_reference_gradient(i)`: the point, and the gradient of N_i, in
///   the coordinates of the reference cell.
/// - `jacobian()`: the derivative of the position by those coordinates, with a column for each.
/// - `cell_normal()`, `curvature()`: the unit normal of a surface in 3D or a line in 2D, and its
///   gradient along the cell. They are NaN in any other cell.
template <class Point, class Cell, int F = 0>
concept FieldPoint = RoutinePoint<Point, Cell> &&
    requires(const Point& qp, detail::TestFunctionOf<Cell, F> i, detail::TrialFunctionOf<Cell, F> j,
             const double* u, detail::FieldIndex<F> f) {
  { qp.shape_value(i) } -> std::same_as<detail::FieldValueOf<Cell, F>>;
  { qp.shape_value(j) } -> std::same_as<detail::FieldValueOf<Cell, F>>;
  { qp.shape_gradient(i) } -> std::convertible_to<detail::FieldGradientOf<Cell, F>>;
  { qp.shape_gradient(j) } -> std::convertible_to<detail::FieldGradientOf<Cell, F>>;
  { qp.function_value(u, f) } -> std::same_as<detail::FieldValueOf<Cell, F>>;
  { qp.function_gradient(u, f) } -> std::same_as<detail::FieldGradientOf<Cell, F>>;
};

/// A FieldPoint of a field that has one component for each dimension, in 2D or 3D.
///
/// - `shape_symmetric_gradient(i)`: (∇N_i + ∇N_iᵀ) / 2, as a Tensor.
/// - `shape_divergence(i)`: the divergence of N_i.
/// - `function_symmetric_gradient(u, field<F>)`: the symmetric part of the field's gradient, such
///   as the small strain of a displacement.
/// - `function_divergence(u, field<F>)`: the divergence of the field.
/// - `shape_curl(i)`, `function_curl(u, field<F>)`: the curls, as a Vec in 3D and a number in 2D.
///
/// An edge element has only `shape_value`, `function_value` and the two curls, and a face element
/// only the values and the two divergences. Their values are Vecs.
template <class Point, class Cell, int F = 0>
concept VectorFieldPoint = FieldPoint<Point, Cell, F> &&
    (Cell::dim > 1 && detail::components_of<Cell, F> == Cell::dim) &&
    requires(const Point& qp, detail::TestFunctionOf<Cell, F> i, detail::TrialFunctionOf<Cell, F> j,
             const double* u, detail::FieldIndex<F> f) {
  { qp.shape_symmetric_gradient(i) } -> std::convertible_to<detail::FieldGradientOf<Cell, F>>;
  { qp.shape_symmetric_gradient(j) } -> std::convertible_to<detail::FieldGradientOf<Cell, F>>;
  { qp.shape_divergence(i) } -> std::same_as<typename Cell::Scalar>;
  { qp.shape_divergence(j) } -> std::same_as<typename Cell::Scalar>;
  { qp.function_symmetric_gradient(u, f) } -> std::same_as<detail::FieldGradientOf<Cell, F>>;
  { qp.function_divergence(u, f) } -> std::same_as<typename Cell::Scalar>;
};

/// A `qp` on a facet or an interface.
///
/// - `normal()`: the unit normal that points out of the cell or, on an interface, out of the cell
///   *here*. On the boundary of an embedded cell, it is tangent to the cell.
template <class Point, class Cell>
concept FacetPoint = RoutinePoint<Point, Cell> && (Cell::Element::on_facet) &&
    requires(const Point& qp) {
  { qp.normal() } -> std::same_as<detail::SpatialVecOf<Cell>>;
};

/// A `qp` on an interface, where the field F has a value in each of the cells *here* and *there*.
///
/// A jump is the value there minus the value here, as in Ferrite.jl. An average is the mean of the
/// two values. `i`, `u` and `field<F>` are as for a FieldPoint.
///
/// - `shape_value_jump(i)`, `shape_value_average(i)`: of a shape function.
/// - `shape_gradient_jump(i)`, `shape_gradient_average(i)`: of a shape function's gradient.
/// - `function_value_jump(u, field<F>)`, `function_value_average(u, field<F>)`: of the field.
/// - `function_gradient_jump(u, field<F>)`, `function_gradient_average(u, field<F>)`: of the
///   field's gradient.
/// - `here()`, `there()`: the FieldPoint of one cell, in which the other cell's shape functions are
///   0, as needed for upwinding. Its `normal()` points out of its own cell.
template <class Point, class Cell, int F = 0>
concept InterfacePoint = FacetPoint<Point, Cell> && (Cell::Element::on_interface) &&
    requires(const Point& qp, detail::TestFunctionOf<Cell, F> i, const double* u,
             detail::FieldIndex<F> f) {
  { qp.shape_value_jump(i) } -> std::convertible_to<detail::FieldValueOf<Cell, F>>;
  { qp.shape_value_average(i) } -> std::convertible_to<detail::FieldValueOf<Cell, F>>;
  { qp.shape_gradient_jump(i) } -> std::convertible_to<detail::FieldGradientOf<Cell, F>>;
  { qp.shape_gradient_average(i) } -> std::convertible_to<detail::FieldGradientOf<Cell, F>>;
  { qp.function_value_jump(u, f) } -> std::convertible_to<detail::FieldValueOf<Cell, F>>;
  { qp.function_value_average(u, f) } -> std::convertible_to<detail::FieldValueOf<Cell, F>>;
  { qp.function_gradient_jump(u, f) } -> std::convertible_to<detail::FieldGradientOf<Cell, F>>;
  { qp.function_gradient_average(u, f) } -> std::convertible_to<detail::FieldGradientOf<Cell, F>>;
  requires FieldPoint<std::remove_cvref_t<decltype(qp.here())>, Cell, F>;
  requires FieldPoint<std::remove_cvref_t<decltype(qp.there())>, Cell, F>;
};

/// The `cell` of an element routine, an integrand, a residual or an energy.
///
/// A matrix-free physics may use only `dim`, `Scalar` and `id()` of its cell, and `index()` and
/// `position()` of its point.
///
/// - `Cell::dim`: the dimension of space, as a constant.
/// - `Cell::Scalar`: the number type of `qp`, `Ke` and `fe`, which is float or double.
/// - `id()`: the cell's number in the grid, which indexes a CellData.
/// - `ndofs()`: the number of rows of `Ke`, over all fields.
/// - `n_nodes()`, `coordinates(n)`: the number of the cell's nodes in the grid, and their positions.
/// - `quadrature_points()`: the range of `qp`. Each is a RoutinePoint and, except on an interface,
///   a FieldPoint.
/// - `test_functions(field<F>)`: the range of the ShapeFunction `i`, for the rows of `Ke` and `fe`.
///   `field<F>` names the dof handler's field number F, and may be left out for the first field.
///   The range is empty on a cell that lacks the field.
/// - `trial_functions(field<F>)`: the range of the ShapeFunction `j`, for the columns of `Ke`.
template <class Cell>
concept RoutineCell = requires(const Cell& cell) {
  requires Cell::dim >= 1 && Cell::dim <= 3;
  requires std::floating_point<typename Cell::Scalar>;
  { cell.id() } -> std::same_as<Index>;
  { cell.ndofs() } -> std::same_as<int>;
  { *cell.quadrature_points().begin() } -> RoutinePoint<Cell>;
  { *cell.test_functions().begin() } -> ShapeFunction;
  { *cell.trial_functions().begin() } -> ShapeFunction;
};

/// The `cell` of a FacetAssembler, or of an integral over facets. Each `qp` is a FacetPoint.
///
/// The test and trial functions are those of the whole cell that the facet belongs to.
///
/// - `facet()`: the local number of the facet in the cell `id()`.
template <class Cell>
concept FacetCell = RoutineCell<Cell> && FacetPoint<detail::PointOf<Cell>, Cell> &&
    requires(const Cell& cell) {
  { cell.facet() } -> std::same_as<int>;
};

/// The `cell` of an InterfaceAssembler. Each `qp` is an InterfacePoint.
///
/// The test and trial functions are those of both cells, which are called *here* and *there*.
/// `id()` and `facet()` refer to the cell here.
///
/// - `neighbor_id()`: the number in the grid of the cell there.
template <class Cell>
concept InterfaceCell = FacetCell<Cell> && InterfacePoint<detail::PointOf<Cell>, Cell> &&
    requires(const Cell& cell) {
  { cell.neighbor_id() } -> std::same_as<Index>;
};

// clang-format on

}  // namespace cementite
