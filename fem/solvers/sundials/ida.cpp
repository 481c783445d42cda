// An N_Vector that wraps a Vector, and a SUNNonlinearSolver that calls the problem's own solver.

#include "cementite/fem/solvers/sundials/ida.hpp"

#include <ida/ida.h>

#include <algorithm>
#include <exception>

#include "cementite/fem/linalg/vector_arithmetic.hpp"
#include "cementite/fem/solvers/bdf.hpp"

namespace cementite {

bool has_sundials() { return true; }

namespace detail {

struct Ida::State {
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  explicit State(Problem given) : problem(std::move(given)) {}

  ~State() {
    IDAFree(&memory);
    SUNNonlinSolFreeEmpty(corrector);
    N_VDestroy(y);
    N_VDestroy(rate);
    SUNContext_Free(&context);
  }

  Problem problem;
  SUNContext context = nullptr;
  N_Vector y = nullptr, rate = nullptr;
  SUNNonlinearSolver corrector = nullptr;
  void* memory = nullptr;
  bool corrected = false;
  std::exception_ptr failure;  // of the problem's solver, kept from passing through IDA's C
};

namespace {

struct IdaVector {
  Vector<double> values;
  const Ida::Problem* problem;
};

IdaVector& content(N_Vector x) { return *static_cast<IdaVector*>(x->content); }
Vector<double>& of(N_Vector x) { return content(x).values; }

// a x + b y + c x y + d |x| + e, which covers all of IDA's pointwise operations but the inverse.
struct Pointwise {
  double a = 0, b = 0, product = 0, magnitude = 0, constant = 0;

  KOKKOS_FUNCTION double operator()(double x, double y) const {
    return a * x + b * y + product * x * y + magnitude * abs(x) + constant;
  }
};

struct Reciprocal {
  KOKKOS_FUNCTION double operator()(double x) const { return 1 / x; }
};

void combine_into(const Pointwise& terms, N_Vector x, N_Vector y, N_Vector z) {
  map_entries(of(z), terms, of(x), of(y));
}

N_Vector wrap_vector(const IdaVector& values, SUNContext context) {
  auto own = std::make_unique<IdaVector>(values);
  N_Vector v = N_VNewEmpty(context);
  if (v == nullptr) throw MemoryError("out of host memory for a vector of SUNDIALS");
  v->content = own.release();
  auto& ops = *v->ops;
  ops.nvgetvectorid = [](N_Vector) { return SUNDIALS_NVEC_CUSTOM; };
  ops.nvclone = [](N_Vector x) { return wrap_vector(content(x), x->sunctx); };
  ops.nvdestroy = [](N_Vector x) {
    delete &content(x);
    N_VFreeEmpty(x);
  };
  ops.nvconst = [](double c, N_Vector z) { of(z).fill(c); };
  ops.nvscale = [](double c, N_Vector x, N_Vector z) { axpby(c, of(x), 0, of(z)); };
  ops.nvlinearsum = [](double a, N_Vector x, double b, N_Vector y, N_Vector z) {
    combine_into({a, b}, x, y, z);
  };
  ops.nvprod = [](N_Vector x, N_Vector y, N_Vector z) { combine_into({.product = 1}, x, y, z); };
  ops.nvabs = [](N_Vector x, N_Vector z) { combine_into({.magnitude = 1}, x, x, z); };
  ops.nvaddconst = [](N_Vector x, double c, N_Vector z) {
    combine_into({.a = 1, .constant = c}, x, x, z);
  };
  ops.nvinv = [](N_Vector x, N_Vector z) { map_entries(of(z), Reciprocal{}, of(x)); };
  ops.nvmin = [](N_Vector x) { return minimum(of(x)); };
  // The problem has its own weights, field by field, so IDA's are not read.
  ops.nvwrmsnorm = [](N_Vector x, N_Vector) { return content(x).problem->measure(of(x)); };
  return v;
}

int correct_step(SUNNonlinearSolver corrector, N_Vector, N_Vector correction, N_Vector, double, int,
                 void* memory) {
  auto& state = *static_cast<Ida::State*>(corrector->content);
  double t = 0, shift = 0;
  N_Vector predicted = nullptr, rate = nullptr, unused = nullptr;
  void* user_data = nullptr;
  IDAGetNonlinearSystemData(memory, &t, &predicted, &rate, &unused, &unused, &unused, &shift,
                            &user_data);
  try {
    const Vector<double>* u = state.problem.correct(t, shift, of(predicted), of(rate));
    if (u == nullptr) return SUN_NLS_CONV_RECVR;
    of(correction) = *u;
    of(correction) -= of(predicted);
    state.corrected = true;
    return SUN_NLS_SUCCESS;
  } catch (...) {
    state.failure = std::current_exception();
    return SUN_NLS_EXT_FAIL;
  }
}

void require_success(int flag) {
  if (flag < 0) throw Error(text("SUNDIALS has failed with the code ", flag));
}

}  // namespace

Ida::Ida(Problem problem, double t, const Vector<double>& u, int max_order, double first_step)
    : state_(std::make_unique<State>(std::move(problem))) {
  State& s = *state_;
  require_success(SUNContext_Create(nullptr, &s.context));
  s.y = wrap_vector({u, &s.problem}, s.context);
  s.rate = wrap_vector({Vector<double>(u.map()), &s.problem}, s.context);
  s.memory = IDACreate(s.context);
  require_success(IDASetErrFile(s.memory, nullptr));
  // Only IDA's own corrector would ask for a residual or read the weights.
  const auto no_residual = [](double, N_Vector, N_Vector, N_Vector, void*) { return -1; };
  require_success(IDAInit(s.memory, no_residual, t, s.y, s.rate));
  require_success(IDAWFtolerances(s.memory, [](N_Vector, N_Vector, void*) { return 0; }));
  s.corrector = SUNNonlinSolNewEmpty(s.context);
  s.corrector->content = &s;
  s.corrector->ops->gettype = [](SUNNonlinearSolver) { return SUNNONLINEARSOLVER_ROOTFIND; };
  s.corrector->ops->setsysfn = [](SUNNonlinearSolver, SUNNonlinSolSysFn) { return 0; };
  s.corrector->ops->solve = correct_step;
  require_success(IDASetNonlinearSolver(s.memory, s.corrector));
  require_success(IDASetMaxOrd(s.memory, max_order));
  require_success(IDASetInitStep(s.memory, first_step));
  // Each failure quarters the step, so these limits let it fall to the shortest.
  require_success(IDASetMaxErrTestFails(s.memory, 24));
  require_success(IDASetMaxConvFails(s.memory, 24));
}

Ida::~Ida() = default;

bool Ida::step(double end, double shortest, double longest) {
  State& s = *state_;
  require_success(IDASetMinStep(s.memory, 0));
  require_success(IDASetMaxStep(s.memory, longest));
  require_success(IDASetMinStep(s.memory, std::min(shortest, longest)));
  // After a stop, IDA may first report the time that it had reached, with no new step.
  s.corrected = false;
  for (int call = 0; call < 3 && !s.corrected; ++call) {
    double t = 0;
    require_success(IDASetStopTime(s.memory, end));
    const int flag = IDASolve(s.memory, end, &t, s.y, s.rate, IDA_ONE_STEP);
    if (s.failure) std::rethrow_exception(std::exchange(s.failure, nullptr));
    if (flag == IDA_ERR_FAIL || flag == IDA_CONV_FAIL || flag == IDA_TOO_MUCH_ACC) return false;
    require_success(flag);
  }
  return s.corrected;
}

}  // namespace detail
}  // namespace cementite
