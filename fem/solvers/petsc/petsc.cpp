// Copies a system to the host for PETSc, together with the fields and rigid-body modes of its dof
// handler, and copies the solution back.

#include "cementite/fem/solvers/petsc/petsc.hpp"

#include <chrono>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "cementite/fem/solvers/petsc/host_system.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

template <class T>
std::vector<double> widened(std::vector<T> values) {
  if constexpr (std::is_same_v<T, double>) {
    return values;
  } else {
    return {values.begin(), values.end()};
  }
}

template <class T>
petsc::HostVectors host_copies(const std::shared_ptr<const IndexMap>& map,
                               std::span<const Vector<T>> vectors) {
  petsc::HostVectors copies;
  for (const Vector<T>& vector : vectors) {
    require_same_map(map, vector.map(), "K and the vectors of its null space or near null space");
    copies.push_back(widened(vector.to_host()));
  }
  return copies;
}

// The near null space of a field. A scalar field needs none, since multigrid methods assume the
// constant vector by default.
petsc::HostVectors modes_of(const DofHandlerBase& dofs, const FieldInfo& field) {
  if (field.n_components == 1) return {};
  return host_copies<double>(dofs.map(), rigid_body_modes(dofs, field.name));
}

petsc::HostField host_field(const DofHandlerBase& dofs, const FieldInfo& field) {
  const FieldNodes nodes(dofs, field.name, "the rows of");
  std::vector<Index> rows;
  for (const Index first : nodes.first_dofs(nodes.in_cells(nullptr))) {
    for (int c = 0; c < field.n_components; ++c) rows.push_back(first + c);
  }
  return {field.name, field.n_components, std::move(rows), modes_of(dofs, field)};
}

void describe_fields(const DofHandlerBase& dofs, petsc::HostSystem& system) {
  const std::vector<FieldInfo>& fields = dofs.fields();
  if (fields.size() == 1) {
    system.block_size = fields[0].n_components;
    if (system.modes.empty()) system.modes = modes_of(dofs, fields[0]);
  } else {
    for (const FieldInfo& field : fields) system.fields.push_back(host_field(dofs, field));
  }
}

}  // namespace

template <class T>
PetscResult solve_with_petsc(const CsrMatrix<T>& K, const Vector<T>& f, Vector<T>& u,
                             const PetscRequest& request, std::span<const Vector<T>> null_space,
                             std::span<const Vector<T>> modes) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  require_same_map(K.map(), f.map(), "K and f");
  require_same_map(K.map(), u.map(), "K and u");

  petsc::HostSystem system;
  system.ranks = K.map()->communicator();
  agree_on_errors(system.ranks, [&] {
    if (const std::string why = objection_to_petsc(); !why.empty()) throw InputError(why);
    HostRows<T> rows = to_rows(K);
    system.K = {std::move(rows.offsets), std::move(rows.columns), widened(std::move(rows.values))};
    system.block_size = K.pattern()->block_size;
    system.f = widened(f.to_host());
    system.u = widened(u.to_host());
    system.single = std::is_same_v<T, float>;
    system.null_space = host_copies(K.map(), null_space);
    system.modes = host_copies(K.map(), modes);
  });
  if (const auto dofs = DofHandlerAccess::handler_of(K.map())) describe_fields(*dofs, system);

  PetscResult result = petsc::solve_on_host(system, request);
  const Vector<T> solution(K.map(), std::vector<T>(system.u.begin(), system.u.end()));
  u = solution;  // copies the values, so that views of u stay valid
  result.transfer_seconds = std::chrono::duration<double>(Clock::now() - start).count() -
                            result.setup_seconds - result.solve_seconds;
  return result;
}

template PetscResult solve_with_petsc(const CsrMatrix<float>&, const Vector<float>&, Vector<float>&,
                                      const PetscRequest&, std::span<const Vector<float>>,
                                      std::span<const Vector<float>>);
template PetscResult solve_with_petsc(const CsrMatrix<double>&, const Vector<double>&,
                                      Vector<double>&, const PetscRequest&,
                                      std::span<const Vector<double>>,
                                      std::span<const Vector<double>>);

}  // namespace cementite::detail
