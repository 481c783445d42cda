#pragma once

// The constraints and point loads of one field at one time. This header needs no Kokkos.

#include "deck/elimination.hpp"

namespace deck {

struct Linearization {
  /// They hold for the change from the present values, and include those of virtual dofs.
  std::vector<Dependence> dependences;
  std::vector<Term> loads;  ///< on real dofs
};

/// The stiffness against a rigid body's rotation that comes from the forces on it, as on a
/// pendulum.
using LeverStiffness = std::array<Triple, 3>;

struct MatrixEntry {
  Index row = 0;
  Index column = 0;
  double value = 0;
};

/// Arrays of values are by the model's dofs.
class StepConstraints {
 public:
  /// `values` are those at the start of the step. A step that is taken aside finds a small change
  /// from 0, about the state `base` if there is one.
  StepConstraints(const Model& model, const Step& step, Field field,
                  const std::vector<double>& values, const std::vector<double>* base);

  /// Whether the linearization depends on the values.
  [[nodiscard]] bool is_nonlinear() const { return finite_ && !model_.rigid_bodies.empty(); }

  [[nodiscard]] Linearization linearize(double time, const std::vector<double>& values) const;

  /// One for each rigid body at the end of the step. `forces` are those of the material, less the
  /// distributed loads.
  [[nodiscard]] std::vector<LeverStiffness> levers(const std::vector<double>& values,
                                                   std::vector<double> forces) const;

  /// The same, between the real dofs that give the bodies' rotations.
  [[nodiscard]] std::vector<MatrixEntry> entries(const std::vector<LeverStiffness>& levers,
                                                 const Linearization& linearization) const;

 private:
  [[nodiscard]] const std::vector<double>* turned_state(const std::vector<double>& values) const {
    return finite_ ? &values : step_.nlgeom ? base_ : nullptr;
  }
  void add_rigid_body(const RigidBody& body, const std::vector<double>& values, double slack,
                      Elimination& elimination) const;
  [[nodiscard]] std::vector<Term> point_loads(double time,
                                              const std::vector<Dependence>& dependences) const;

  const Model& model_;
  const Step& step_;
  Field field_;
  bool finite_;
  const std::vector<double>* base_;
  const std::vector<Condition>& boundaries_;
  std::vector<double> starts_;  // [boundary]
};

/// Gives each node that is in no cell the forces of the nodes that it moves.
void pass_on_forces(const Model& model, Field field, const std::vector<double>* deformation,
                    std::vector<double>& forces);

}  // namespace deck
