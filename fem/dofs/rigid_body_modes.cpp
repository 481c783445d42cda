// Computes the translations and the infinitesimal rotations e_k x (x - centroid) at a field's
// nodes.

#include "cementite/fem/dofs/rigid_body_modes.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"

namespace cementite {
namespace {

// Sets one component of u at the nodes to factor * (x[axis] - origin), or to 1 if `axis` is
// negative.
template <class T>
void set_component(const DofHandlerBase& dofs, const DeviceArray<Index>& nodes, int component,
                   Vector<T>& u, int axis = -1, double origin = 0, double factor = 1) {
  const Index* first_dofs = detail::numbering(dofs).first_dofs.data();
  const double* coordinates = detail::numbering(dofs).coordinates.data();
  const GlobalIndex dim = dofs.grid().dimension();
  const auto values = u.view();
  detail::for_each(
      dofs.context().space(), "Cementite::rigid_body_modes", static_cast<GlobalIndex>(nodes.size()),
      KOKKOS_LAMBDA(GlobalIndex k) {
        const double value = axis < 0 ? 1 : factor * (coordinates[nodes(k) * dim + axis] - origin);
        values[first_dofs[nodes(k)] + component] = static_cast<T>(value);
      });
}

}  // namespace

template <class T>
std::vector<Vector<T>> rigid_body_modes(const DofHandlerBase& dofs, const std::string& field) {
  const detail::FieldNodes of_field(dofs, field.empty() ? dofs.fields()[0].name : field,
                                    "the rigid-body modes of");
  of_field.require_nodal();
  const DeviceArray<Index> nodes =
      dofs.fields().size() == 1
          ? detail::iota(dofs.context().space(), "Cementite::rigid_body_modes::nodes",
                         detail::numbering(dofs).n_nodes)
          : of_field.in_cells(nullptr);
  const int n = of_field.field().n_components;
  std::vector<Vector<T>> modes;
  for (int c = 0; c < n; ++c) set_component(dofs, nodes, c, modes.emplace_back(dofs.map()));
  if (n == 1 || n != dofs.grid().dimension()) return modes;

  double centroid[3] = {};
  Vector<double> work(dofs.map());
  for (int axis = 0; axis < n; ++axis) {
    set_component(dofs, nodes, 0, work, axis);
    centroid[axis] = sum(work) / sum(modes[0]);
  }
  for (int about = n == 3 ? 0 : 2; about < 3; ++about) {
    const int a = (about + 1) % 3;
    const int b = (about + 2) % 3;
    Vector<T>& rotation = modes.emplace_back(dofs.map());
    set_component(dofs, nodes, a, rotation, b, centroid[b], -1);
    set_component(dofs, nodes, b, rotation, a, centroid[a], 1);
  }
  return modes;
}

template std::vector<Vector<float>> rigid_body_modes(const DofHandlerBase&, const std::string&);
template std::vector<Vector<double>> rigid_body_modes(const DofHandlerBase&, const std::string&);

}  // namespace cementite
