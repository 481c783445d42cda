#pragma once

// The steps of a ReducedFunctional, forwards and backwards.
//
// Step n solves r(u_n, u_n-1, h_n-1, p) = 0 and updates the histories to h_n. Its Lagrangian is
// L = j_n + λ · r + μ · h_n + c · u_n, where j_n is the objective, and μ and c are the derivatives
// of the later steps' objectives by h_n and u_n. The adjoint λ makes L stationary in u_n. The
// derivatives of L by p then add to the gradient, and those by h_n-1 and u_n-1 are the μ and c of
// the step before.

#include "cementite/fem/adjoint/detail/equations.hpp"
#include "cementite/fem/adjoint/detail/keyed_sums.hpp"
#include "cementite/fem/adjoint/history.hpp"
#include "cementite/fem/adjoint/reduced_functional.hpp"

namespace cementite::detail {

class AdjointStepper {
 public:
  /// An integral or a weighted sum of the dofs.
  struct Objective {
    std::optional<Term> term;
    std::optional<Vector<double>> weights;
    SteppedProblem::Outer outer;
    std::vector<double> integrals = {};  ///< [step - 1]
    double slope = 0;                    ///< of `outer`, in the step that was last measured
  };

  struct Load {
    Vector<double> f;
    std::function<double(double)> amplitude;
  };

  AdjointStepper(const ConstraintHandler& handler, FunctionalOptions options);

  /// Returns the value, and adds the derivatives to `sums` unless that is null.
  double evaluate(Sensitivities* sums);

  [[nodiscard]] std::vector<const Term*> all_terms() const;
  void set_solver(LinearSolver<double> solver);

  ConstraintHandler constraints;
  std::shared_ptr<StepState> step;
  Vector<double> u, initial;
  std::vector<Term> terms;
  std::vector<Load> loads;
  std::vector<Objective> objectives;
  AdjointWork work;

 private:
  /// The solution and the committed histories between two steps.
  struct Snapshot {
    Vector<double> u;
    std::vector<DeviceArray<double>> histories;
  };

  [[nodiscard]] int n_steps() const { return std::max(options_.steps, 1); }
  [[nodiscard]] const DofHandlerBase& dofs() const { return constraints.dof_handler(); }
  [[nodiscard]] EquationSetup setup();
  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& state);

  void find_histories();
  void refuse_hidden_state() const;
  void refuse_uncommitted_data() const;
  void start();
  void add_terms(CsrMatrix<double>* K, Vector<double>& r);
  void solve(int number);
  void measure(int number);
  void commit();

  void differentiate(Sensitivities& sums);
  void reverse(int number, Sensitivities& sums);
  [[nodiscard]] Vector<double> by_dofs(int subject, const std::function<void(Seed)>& add);
  void add_objectives(Seed seed, const Subject* read = nullptr) const;
  void add_lagrangian(Seed seed, const Subject& read, const Vector<double>& adjoint) const;
  void hand_back(const Vector<double>& adjoint);

  FunctionalOptions options_;
  VectorView<const double> kept_;  // while a view lives, assignments to u write in place
  std::unique_ptr<Equations> equations_;
  bool has_own_solver_ = false;
  std::pair<GlobalIndex, std::size_t> built_for_;  // the constraints' revision and the terms' count
  std::vector<HistoryState*> histories_;           // which the terms keep alive
  double time_ = 0;
  std::vector<double> values_;  // [step - 1]
  std::optional<CellToDofSums> to_dofs_;
  std::optional<Vector<double>> carried_;  // c
};

}  // namespace cementite::detail
