#include "cementite/fem/solvers/multigrid/unknowns.hpp"

#include "cementite/fem/dofs/rigid_body_modes.hpp"

namespace cementite::detail {

template <class T>
Unknowns plain_unknowns(const Subsystem& part, const std::vector<Vector<T>>& modes) {
  const int count = modes.empty() ? part.width : static_cast<int>(modes.size());
  // Where nodes are single unknowns, each constant mode covers only some, so all must measure.
  return {part,
          {side_by_side(part, modes), count, part.width == 1 ? count : min(count, part.width)}};
}

template <class T>
Unknowns field_unknowns(const DofHandlerBase& dofs, const FieldInfo& field,
                        const std::vector<Vector<T>>& modes) {
  const int n = field.n_components;
  const int width = n > max_block ? 1 : n;
  const Subsystem part =
      dofs.fields().size() == 1 ? select_all(*dofs.map(), width) : select_field(dofs, field, width);
  Unknowns unknowns = modes.empty() && n > 1 && n == dofs.grid().dimension()
                          ? plain_unknowns(part, rigid_body_modes<double>(dofs, field.name))
                          : plain_unknowns(part, modes);
  if (width == n) {
    unknowns.dofs = dofs;
    unknowns.field = field;
  }
  return unknowns;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                     \
  template Unknowns plain_unknowns(const Subsystem&, const std::vector<Vector<T>>&); \
  template Unknowns field_unknowns(const DofHandlerBase&, const FieldInfo&,          \
                                   const std::vector<Vector<T>>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
