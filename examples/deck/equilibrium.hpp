#pragma once

// The state of one field, and Newton's method that takes it through an increment.
//
// The library's Newton has one constraint handler. Here the prescribed values change from increment
// to increment, and the equations of a turning rigid body from iteration to iteration.

#include "deck/constraints.hpp"
#include "deck/physics.hpp"

namespace deck {

struct Attempt {
  bool converged = true;
  int iterations = 0;
  int rough_iterations = 0;  ///< until two digits were right, by which the increments are chosen
  int linear_iterations = 0;
  std::string message = {};  ///< the linear solver's method, or why the attempt has failed
};

class Equilibrium {
 public:
  /// Starts from 0.
  Equilibrium(const Part& part, Field field, Physics& physics);

  /// `base` is the state about which the step is taken aside, and otherwise null.
  void begin_step(const Step& step, const Equilibrium* base = nullptr);

  /// Frees the matrix and its solver.
  void end_step();

  /// Seeks the state at a time in the step, from the last accepted one.
  Attempt solve(double time, double increment);
  void accept();
  void reject();

  /// Evaluates the constraints and the material at the present state, as `tangent` needs.
  void prepare(double time, double increment);
  [[nodiscard]] const ConstraintHandler& constraints() const { return *handler_; }
  [[nodiscard]] CsrMatrix<double> zero_matrix() const;
  [[nodiscard]] CsrMatrix<double> tangent();

  /// Adds that of the present stresses, and of the present forces on rigid bodies.
  void add_geometric_stiffness(CsrMatrix<double>& G);

  /// Makes a mode the state. With `evaluate_forces`, its forces and records follow.
  void show(const Vector<double>& mode, bool evaluate_forces);

  void set_values(const std::vector<double>& values);

  [[nodiscard]] Physics& physics() const { return physics_; }
  [[nodiscard]] const Vector<double>& vector() const { return u_; }

  /// The state, and the forces of the material, by the model's dofs.
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] std::vector<double> reactions() const;

  /// The largest change of any dof since the last accepted state.
  [[nodiscard]] double largest_change() const;

 private:
  void linearize(double time);
  void make_handler();
  void close_ties();
  void evaluate();
  [[nodiscard]] std::vector<LeverStiffness> levers() const;
  void add_levers(const std::vector<LeverStiffness>& levers, CsrMatrix<double>& K) const;
  void read_values(bool with_constants);
  void predict(double increment);
  SolveResult correct(bool with_constants, Vector<double>& correction);
  [[nodiscard]] Vector<double> free_residual() const;
  void search_line(const Vector<double>& correction, double first_slope);
  Attempt iterate(double time);

  const Part& part_;
  Field field_;
  Physics& physics_;
  const Step* step_ = nullptr;
  Vector<double> u_, accepted_, last_change_, internal_, external_, point_loads_;
  std::vector<double> values_, accepted_values_, last_values_;
  double increment_ = 0;
  double last_increment_ = 0;  // 0 if there is none to extrapolate
  double typical_force_ = 0;

  std::optional<StepConstraints> constraints_;
  Linearization linearization_;
  std::vector<LeverStiffness> preloaded_levers_;  // in a perturbation
  std::optional<ConstraintHandler> handler_;
  bool homogeneous_ = false;      // whether the handler's constants are all 0
  std::vector<Index> couplings_;  // the nodes of the dependences for which K has room
  std::optional<CsrMatrix<double>> K_;
  std::optional<LinearSolver<double>> solver_;
};

}  // namespace deck
