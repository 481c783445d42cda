// The adjoint solve. It is left out if its load is a multiple of the problem's own, and otherwise
// reuses the set-up of the last forward solve where that suits the transposed tangent.

#include "cementite/fem/adjoint/detail/equations.hpp"

#include "cementite/fem/adjoint/reduced_functional.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints/condense.hpp"
#include "cementite/fem/linalg/matrix_arithmetic.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/linalg/vector_arithmetic.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite::detail {
namespace {

// Whether each row of A equals that of its transpose, up to the rounding of an assembly.
bool equals_transpose(const CsrMatrix<double>& A, const CsrMatrix<double>& transposed) {
  const auto a = A.view();
  const double* b = transposed.view().values;
  const Vector<double> entries = A.diagonal();
  const double* diagonal = entries.values().data();
  return first_where(
             *A.map(), "Cementite::adjoint::symmetry", KOKKOS_LAMBDA(Index row) {
               double difference = 0;
               for_each_entry(a.pattern, row, [&](Index, GlobalIndex at) {
                 const double own = abs(a.values[at] - b[at]);
                 if (own > 1e-13 * abs(b[at])) difference += own;
               });
               return difference > 1e-13 * abs(diagonal[row]);
             }) < 0;
}

Vector<double> on_free_dofs(const ConstraintHandler& constraints, Vector<double> x) {
  const std::uint8_t* constrained = constraints.view().constrained;
  double* values = x.view().data;
  for_each(
      x.context().space(), "Cementite::adjoint::free_dofs", x.size(), KOKKOS_LAMBDA(GlobalIndex i) {
        if (constrained[i] != 0) values[i] = 0;
      });
  return x;
}

// Given a symmetric K with K x = load up to an error of the norm `residual`, returns the multiple
// of x that solves for b as accurately, if there is one. The norms would mix the units of several
// fields, so those are always solved for.
std::optional<Vector<double>> multiple_of_solution(const DofHandlerBase& dofs,
                                                   const Vector<double>& b, const Vector<double>& x,
                                                   const Vector<double>& load, double residual) {
  const double size = norm(load);
  if (dofs.fields().size() > 1 || size == 0) return std::nullopt;
  const double factor = dot(b, load / size) / size;
  const double tolerance = std::clamp(4 * residual / size, 1e-12, 1e-7);
  if (norm(b - factor * load) > tolerance * norm(b)) return std::nullopt;
  return factor * x;
}

// The solution of a linear problem is g - x, where g has the prescribed values and K x = r(g).
struct LinearStep {
  explicit LinearStep(const std::shared_ptr<const IndexMap>& map) : load(map), x(map) {}

  // Assembles K first, unless that is null.
  SolveResult solve(const EquationSetup& setup, double time, CsrMatrix<double>* K,
                    LinearSolver<double>& solver) {
    ConstraintHandler constraints = setup.constraints;
    Vector<double>& u = setup.u;
    constraints.update(time);
    x = on_free_dofs(constraints, -u);
    u.fill(0);
    apply(constraints, u);
    load = residual(setup, K);
    if (K != nullptr) solver.update();
    SolveResult result = solver.solve(load, x);
    if (!result.converged) throw SolverError(result.message);
    u -= x;
    apply(constraints, u);
    const double left = norm(residual(setup, nullptr)), size = norm(load);
    if (left <= (10 * result.residual + 1e-8) * size) return result;
    throw InputError(text(
        "a linear solve leaves ", left / size, " of the terms' residual; they must be linear in u",
        K != nullptr ? ", or leave out the option linear"
                     : ", and the solver's operator their constrained tangent for the present "
                       "parameters"));
  }

  [[nodiscard]] std::optional<Vector<double>> multiple_for(const EquationSetup& setup,
                                                           const Vector<double>& b) const {
    return multiple_of_solution(setup.constraints.dof_handler(), b, x, load, 0);
  }

  static Vector<double> residual(const EquationSetup& setup, CsrMatrix<double>* K) {
    Vector<double> r(setup.u.map());
    if (K != nullptr) K->fill(0);
    setup.add_terms(K, r);
    K != nullptr ? apply_zero(setup.constraints, *K, r) : apply_zero(setup.constraints, r);
    return r;
  }

  Vector<double> load, x;
};

class ForwardSetup final : public Preconditioner<double> {
 public:
  ForwardSetup(LinearSolver<double>& forward, bool transposed)
      : forward_(forward), transposed_(transposed) {}

  void apply(const Vector<double>& r, Vector<double>& z) const override {
    SolverAccess::apply_setup(forward_, transposed_, r, z);
  }

  [[nodiscard]] std::string description() const override { return "the forward solve's set-up"; }

 private:
  LinearSolver<double>& forward_;
  bool transposed_;
};

class AssembledEquations final : public Equations {
 public:
  AssembledEquations(EquationSetup setup, const FunctionalOptions& options, bool symmetric)
      : setup_(std::move(setup)),
        options_(options.newton),
        symmetric_(symmetric),
        K_(allocate_matrix(setup_.constraints.dof_handler(), setup_.constraints)),
        newton_(
            setup_.constraints, K_, setup_.u,
            [this](CsrMatrix<double>& K, Vector<double>& r, double) { setup_.add_terms(&K, r); },
            options_) {
    if (options.linear && setup_.constraints.dof_handler().fields().size() == 1) {
      linear_.emplace(K_.map());
    }
  }

  void solve(double time) override {
    if (linear_) {
      linear_->solve(setup_, time, &K_, newton_.linear_solver());
      has_setup_ = norm(linear_->load) > 0;
      return;
    }
    result_ = newton_.solve(time);
    if (!result_.converged) throw SolverError(result_.message);
    has_setup_ = result_.iterations > 0;
  }

  Vector<double> solve_adjoint(Vector<double> b) override {
    const ConstraintSnapshot snapshot(setup_.constraints);
    condense(snapshot, b);
    if (norm(b) == 0) return b;
    const bool transposed = !symmetric_ && transpose_tangent();
    std::optional<Vector<double>> x;
    if (!transposed && linear_) {
      x = linear_->multiple_for(setup_, b);
    } else if (!transposed) {
      const Vector<double> free = on_free_dofs(setup_.constraints, setup_.u);
      x = multiple_of_solution(setup_.constraints.dof_handler(), b, free, K_ * free,
                               result_.residuals.back());
    }
    if (!x) x = solve_linear(b, transposed);
    distribute(snapshot, *x, *x, false);
    return std::move(*x);
  }

 private:
  // The solvers of one matrix: with the forward solve's set-up, and with one of their own.
  struct Solvers {
    std::optional<LinearSolver<double>> reusing, fresh;
    Solver method = Solver::automatic;
  };

  // Returns false if the tangent is symmetric after all. K keeps its values, since the forward
  // solve's preconditioner refers to them.
  bool transpose_tangent() {
    CsrMatrix<double> tangent(K_.pattern());
    Vector<double> r(K_.map());
    setup_.add_terms(&tangent, r);
    transposed_ = transpose(tangent);
    if (equals_transpose(tangent, *transposed_)) return false;
    apply_zero(setup_.constraints, *transposed_, r);
    return true;
  }

  Vector<double> solve_linear(const Vector<double>& b, bool transposed) {
    const CsrMatrix<double>& A = transposed ? *transposed_ : K_;
    Solvers& solvers = transposed ? of_transpose_ : of_tangent_;
    ++setup_.work.adjoint_solves;
    Vector<double> x(b.map());
    // The set-up is for the last iterate but one, so it serves as a preconditioner.
    const auto method = SolverAccess::method_with_setup(newton_.linear_solver());
    if (has_setup_ && method && (!transposed || method == Solver::direct)) {
      if (!solvers.reusing || solvers.method != method) {
        solvers.reusing.emplace(A, reusing_options(*method));
        solvers.reusing->set_preconditioner(
            std::make_shared<ForwardSetup>(newton_.linear_solver(), transposed));
        solvers.method = *method;
      }
      if (run(*solvers.reusing, b, x)) {
        ++setup_.work.reused_setups;
        return x;
      }
      x.fill(0);
    }
    if (!solvers.fresh) solvers.fresh.emplace(A, throwing(options_.linear));
    run(*solvers.fresh, b, x);
    return x;
  }

  [[nodiscard]] SolverOptions reusing_options(Solver method) const {
    SolverOptions options = options_.linear;
    options.throw_on_failure = false;
    options.preconditioner = Preconditioning::automatic;
    options.solver = method == Solver::direct ? Solver::fgmres : method;
    if (method == Solver::direct) options.max_iterations = options.restart = 30;
    return options;
  }

  bool run(LinearSolver<double>& solver, const Vector<double>& b, Vector<double>& x) {
    solver.update();
    const SolveResult result = SolverAccess::solve(solver, b, x, Purpose::correction);
    setup_.work.adjoint_iterations += result.iterations;
    return result.converged;
  }

  EquationSetup setup_;
  NewtonOptions options_;
  bool symmetric_;
  CsrMatrix<double> K_;
  std::optional<CsrMatrix<double>> transposed_;
  Newton<double> newton_;
  NewtonResult result_;
  std::optional<LinearStep> linear_;
  bool has_setup_ = false;  // whether the last solve has used its linear solver
  Solvers of_tangent_, of_transpose_;
};

class OperatorEquations final : public Equations {
 public:
  OperatorEquations(EquationSetup setup, LinearSolver<double> solver)
      : setup_(std::move(setup)), solver_(std::move(solver)) {}

  void solve(double time) override {
    require_symmetric(step_.solve(setup_, time, nullptr, solver_));
  }

  Vector<double> solve_adjoint(Vector<double> b) override {
    apply_zero(setup_.constraints, b);
    auto x = step_.multiple_for(setup_, b);
    if (!x) {
      const SolveResult result = solver_.solve(b, x.emplace(b.map()));
      if (!result.converged) throw SolverError(result.message);
      setup_.work.adjoint_iterations += result.iterations;
      ++setup_.work.adjoint_solves;
      ++setup_.work.reused_setups;
    }
    distribute(ConstraintSnapshot(setup_.constraints), *x, *x, false);
    return std::move(*x);
  }

 private:
  static void require_symmetric(const SolveResult& result) {
    if (result.solver == Solver::cg || result.solver == Solver::minres) return;
    throw InputError(text("a functional's own solver has used ", name(result.solver),
                          ", but only cg and minres show that its operator is symmetric"));
  }

  EquationSetup setup_;
  LinearSolver<double> solver_;
  LinearStep step_{setup_.u.map()};
};

}  // namespace

std::unique_ptr<Equations> make_assembled_equations(EquationSetup setup,
                                                    const FunctionalOptions& options,
                                                    bool symmetric) {
  return std::make_unique<AssembledEquations>(std::move(setup), options, symmetric);
}

std::unique_ptr<Equations> make_operator_equations(EquationSetup setup,
                                                   LinearSolver<double> solver) {
  return std::make_unique<OperatorEquations>(std::move(setup), std::move(solver));
}

}  // namespace cementite::detail
