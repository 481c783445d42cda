// Checks that two fields follow each other in the de Rham complex, and copies their DerivativeRows
// into a matrix.

#include "cementite/fem/assembly/discrete_derivatives.hpp"

#include "cementite/fem/dofs/moments/derivative_rows.hpp"

namespace cementite {
namespace detail {
namespace {

void require_complex(const char* caller, Piola piola, const DofHandlerBase& rows,
                     const DofHandlerBase& columns) {
  if (rows.fields().size() > 1 || columns.fields().size() > 1) {
    throw InputError(text(caller, " takes dof handlers with one field each"));
  }
  const FieldInfo &target = rows.fields()[0], &source = columns.fields()[0];
  if (piola_of(target.family) != piola) {
    throw InputError(text("the first dof handler of ", caller, " is that of the result, and needs ",
                          piola == Piola::covariant ? "an edge" : "a face", " element, but has ",
                          name(target.family)));
  }
  const FieldInfo potential = potential_of(target, rows.grid().dimension());
  if (source.family != potential.family || source.order > potential.order ||
      source.n_components > 1) {
    throw InputError(text(caller, " into ", name(target.family), " of order ", target.order,
                          " takes one component of ", name(potential.family), " up to order ",
                          potential.order, ", but '", source.name, "' has ", source.n_components,
                          " of ", name(source.family), " of order ", source.order));
  }
  if (source.cell_set && source.cell_set != target.cell_set) {
    throw InputError(text(caller, " needs '", target.name, "' on the cell set '", *source.cell_set,
                          "' too, since '", source.name, "' lives only there"));
  }
}

}  // namespace

struct DiscreteDerivative {
  static RectangularMatrix of(const DofHandlerBase& rows, const DofHandlerBase& columns) {
    const DofHandlerBase joint = DofHandlerAccess::joined(rows, columns);
    RectangularMatrix B(joint, rows, columns);
    const DerivativeRows derivative(joint, joint.fields()[0], joint, joint.fields()[1]);
    const DerivativeRowsView entries = derivative.view();
    const MatrixView<double> matrix = B.square_.view();
    const DeviceArray<Index> nodes = B.rows_.joint_dofs;  // each node has one dof
    for_each(
        joint.context().space(), "Cementite::discrete_derivative", rows.map()->n_owned(),
        KOKKOS_LAMBDA(Index k) {
          entries.for_each(nodes(k), [&](Index column, double value) {
            matrix.values[matrix.pattern.find(nodes(k), column)] = value;
          });
        });
    joint.context().fence();  // the kernel reads the tables
    return B;
  }
};

}  // namespace detail

RectangularMatrix discrete_gradient(const DofHandlerBase& edges, const DofHandlerBase& nodes) {
  detail::require_complex("discrete_gradient", detail::Piola::covariant, edges, nodes);
  return detail::DiscreteDerivative::of(edges, nodes);
}

RectangularMatrix discrete_curl(const DofHandlerBase& faces, const DofHandlerBase& edges) {
  detail::require_complex("discrete_curl", detail::Piola::contravariant, faces, edges);
  return detail::DiscreteDerivative::of(faces, edges);
}

}  // namespace cementite
