#pragma once

// What a term can be differentiated by: a parameter, a history, or a solution.

#include <memory>
#include <vector>

#include "cementite/core/views/view_hold.hpp"
#include "cementite/fem/adjoint/detail/variation.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

struct FieldTables;

/// Tells a kernel what to differentiate by, and where to add the derivatives.
struct Seed {
  enum Kind {
    value,  ///< no derivative, but the integral itself
    cell,   ///< numbers that are constant in a cell
    point,  ///< a history's numbers at each point; `sums` is laid out as the history is
    field,  ///< the dofs of a field of any dof handler
    dofs,   ///< the dofs of the assembler's own dof handler
  };

  Kind kind = value;
  int subject = Variation::nothing;
  int count = 1;  ///< of the numbers in a cell or at a point, or of a field's components
  int width = 1;
  const FieldTables* tables = nullptr;  ///< of a field
  double* sums = nullptr;               ///< [owned cell][width]
  double factor = 1;
  bool with_stores = false;  ///< whether the histories' new states count, times their adjoints
};

/// The state that a subject's handles and views share. It is a lease, so that copying a routine
/// reveals the subjects that the routine reads.
class Subject : public Lease {
 public:
  Subject();

  [[nodiscard]] const void* layout() const final { return nullptr; }
  [[nodiscard]] const void* data() const final { return own.data(); }
  [[nodiscard]] std::size_t entry_bytes() const final { return sizeof(double); }
  [[nodiscard]] std::size_t size() const final { return own.size(); }

  /// The values of which each of the subject's views holds one plain view, or null.
  [[nodiscard]] virtual const void* viewed() const { return nullptr; }

  const int id;

 private:
  std::shared_ptr<const Context> context_;  // before the array, to keep Kokkos alive for it

 public:
  DeviceArray<double> own;  ///< what its views point to directly

 protected:
  void allocate_own(const Context& context, GlobalIndex size);
};

template <class State, class... Arguments>
std::shared_ptr<State> make_subject(Arguments&&... arguments) {
  return {new State(std::forward<Arguments>(arguments)...), &Lease::release};
}

/// A subject whose numbers an optimiser changes. Each of its *entries* belongs to one part.
class ParameterState : public Subject {
 public:
  [[nodiscard]] virtual Index n_entries() const = 0;

  /// Copy this part's entries to and from the device. Collective.
  virtual void read(double* entries) const = 0;
  virtual void write(const double* entries) = 0;

  /// Brings the ghosts up to date. Collective.
  virtual void prepare() {}

  /// The seed without its sums. Its kind is `dofs` for prescribed values, which no term reads.
  [[nodiscard]] virtual Seed seed() const = 0;

  /// Turns the sums of the seed into derivatives by the entries. For prescribed values, `sums` has
  /// the derivatives by all owned dofs. Collective.
  virtual void collect(const DeviceArray<double>& sums, double* entries) const = 0;

  /// A size for steps of all entries, or 0 if their own magnitudes serve. Collective.
  [[nodiscard]] virtual double step_scale() const { return 0; }

  /// Throws an InputError unless the parameter can belong to a problem on `dofs`.
  virtual void check(const DofHandlerBase& /*dofs*/) const {}

  /// Throws an InputError while a gradient by the parameter is taken. The host's functions that run
  /// then, such as those of prescribed values, are not differentiated by it.
  void refuse_host_read() const;

  bool is_differentiated = false;
};

/// Gives the library access to the state behind a handle.
struct SubjectAccess {
  template <class Handle>
  static auto state(const Handle& handle) -> const decltype(Handle::state_)& {
    return handle.state_;
  }

  /// The entries in the form of the parameter's values. Collective.
  template <class Parameter>
  static auto values_from(const Parameter& parameter, const double* entries) {
    return parameter.values_from(entries);
  }
};

template <class Handle>
concept IsParameter = requires(const Handle& handle) {
  SubjectAccess::state(handle);
};

/// Copies numbers on the device.
void copy_numbers(const Context& context, double* to, const double* from, GlobalIndex count);

/// Zeros for the sums of a seed.
DeviceArray<double> allocate_sums(const GridBase& grid, int width);

/// Throws an InputError if these leases of a routine include a plain view of the subject's values.
void refuse_plain_views(const std::vector<const Lease*>& leases, const Subject& subject);

}  // namespace cementite::detail
