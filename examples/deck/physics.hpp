#pragma once

// The equations of one field, as Newton's method and the output see them.

#include <memory>

#include "deck/part.hpp"

namespace deck {

class Physics {
 public:
  Physics(const Physics&) = delete;
  Physics& operator=(const Physics&) = delete;
  virtual ~Physics() = default;

  [[nodiscard]] const NodeMap& nodes() const { return nodes_; }

  /// [point][Record::width], from the last call of `forces`.
  [[nodiscard]] const DeviceArray<double>& records() const { return records_; }

  /// `u` is the state that the step starts from. In a step that is taken aside, the other calls
  /// then take a small change of that state.
  virtual void begin_step(const Step& step, const Vector<double>& u) = 0;

  /// Sets the loads to those at a time in the step, at the end of an increment of this length.
  virtual void set_time(double time, double increment) = 0;

  /// Sets the temperatures of a solid, by the model's nodes.
  virtual void set_temperatures(const std::vector<double>& /*now*/) {}

  [[nodiscard]] virtual bool is_linear() const = 0;

  /// Adds the forces of the material to `internal`, and the distributed loads to `external`.
  virtual void forces(const Vector<double>& u, Vector<double>& internal,
                      Vector<double>& external) = 0;

  /// These add matrices for the state of the last call of `forces`.
  virtual void add_tangent(const Vector<double>& u, CsrMatrix<double>& K) = 0;
  virtual void add_mass(const Vector<double>& u, CsrMatrix<double>& M) = 0;
  virtual void add_geometric_stiffness(CsrMatrix<double>& /*G*/) {}

  /// Makes that state the start of the next increment.
  virtual void commit(const Vector<double>& u) = 0;

  /// Extrapolates one column of the records for each component of the field, from `column` up to
  /// `end`, and adds each cell's values at its nodes to `sums`.
  virtual void add_nodal_sums(int column, int end, Vector<double>& sums) const = 0;

 protected:
  Physics(const Part& part, const DofHandlerBase& dofs, Field field)
      : nodes_(part, dofs),
        records_(allocate_array<double>(part.context(), "deck::records",
                                        part.first_points.back() * Record::width(field))) {}

 private:
  NodeMap nodes_;
  DeviceArray<double> records_;
};

std::unique_ptr<Physics> make_solid(const Part& part);
std::unique_ptr<Physics> make_heat(const Part& part);

}  // namespace deck
