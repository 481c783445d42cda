// The steps of Bdf: their solves by Newton's method, the measure of their errors, and jumps.

#include "cementite/fem/solvers/bdf.hpp"

#include <algorithm>

#include "cementite/fem/dofs/constraints/condense.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/solvers/accuracy/field_rows.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"
#include "cementite/fem/solvers/sundials/ida.hpp"

namespace cementite {
namespace {

using detail::text;

NewtonOptions options_of_steps(const BdfOptions& options) {
  if (!(options.tolerance >= 1e-11 && options.tolerance < 1)) {
    throw InputError(
        text("the tolerance is ", options.tolerance, ", but must lie from 1e-11 to below 1"));
  }
  if (options.longest_step && !(*options.longest_step > 0)) {
    throw InputError(text("longest_step is ", *options.longest_step, ", but must be positive"));
  }
  if (options.max_order < 1 || options.max_order > 5) {
    throw InputError(text("max_order is ", options.max_order, ", but must lie from 1 to 5"));
  }
  NewtonOptions newton = options.newton;
  newton.rtol = newton.rtol.value_or(std::min(options.tolerance, 1e-4));
  newton.throw_on_failure = false;
  return newton;
}

// Adds 1 to the entry of `marks` for each column in which A and B differ. A master inherits the
// marks of its dependent dofs.
void mark_changed_columns(const ConstraintHandler& constraints, const CsrMatrix<double>& A,
                          const CsrMatrix<double>& B, Vector<double>& marks) {
  const IndexMap& columns = *A.pattern()->column_map();
  const ExecutionSpace& space = A.context().space();
  const char* label = "Cementite::Bdf::differential_dofs";
  const auto changed = detail::allocate_filled<double>(space, label, columns.n_local());
  const auto a = A.view(), b = B.view();
  detail::for_each(
      space, label, marks.size(), KOKKOS_LAMBDA(Index i) {
        detail::for_each_entry(a.pattern, i, [&](Index j, GlobalIndex at) {
          if (a.values[at] != b.values[at]) Kokkos::atomic_fetch_max(&changed(j), 1.0);
        });
      });
  columns.accumulate(changed);
  Vector<double> found(marks.map());
  detail::copy_array(space, detail::subarray(found.values(), 0, found.size()),
                     detail::subarray(changed, 0, found.size()));
  detail::condense<double, double>(detail::ConstraintSnapshot(constraints), found, true, 0,
                                   nullptr);
  axpby(1, found, 1, marks);
}

DeviceArray<std::uint8_t> flag_zeros(const Vector<double>& marks) {
  const char* label = "Cementite::Bdf::algebraic_dofs";
  const auto flags = detail::allocate<std::uint8_t>(marks.context().space(), label, marks.size());
  const auto from = marks.view();
  detail::for_each(
      marks.context().space(), label, marks.size(),
      KOKKOS_LAMBDA(Index i) { flags(i) = from[i] == 0 ? 1 : 0; });
  return flags;
}

// Copies the entries whose mark is 0.
void copy_unmarked(const Vector<double>& marks, const Vector<double>& x, Vector<double>& y) {
  const auto marked = marks.view(), from = x.view();
  const auto to = y.view();
  detail::for_each(
      x.context().space(), "Cementite::Bdf::copy_algebraic", x.size(), KOKKOS_LAMBDA(Index i) {
        if (marked[i] == 0) to[i] = from[i];
      });
}

}  // namespace

struct Bdf::State {
  ConstraintHandler constraints;
  CsrMatrix<double>& K;
  Vector<double>& u;
  Assemble assemble;
  BdfOptions options;

  detail::Referents referents{{&K, "K"}, {&u, "u"}};
  TimeDerivative rate{Vector<double>(u.map())};
  Vector<double> predicted{u.map()}, predicted_rate{u.map()}, work{u.map()};
  Newton<double> newton{constraints, K, u,
                        [this](CsrMatrix<double>& tangent, Vector<double>& r, double t) {
                          rate.values = u;
                          axpby(-1, predicted, 1, rate.values);
                          axpby(1, predicted_rate, rate.shift, rate.values);
                          assemble(tangent, r, rate, t);
                        },
                        options_of_steps(options)};
  double time = constraints.time(), first_time = time;
  BdfCounts counts = {};

  Vector<double> first{u.map()}, accepted{u.map()}, accepted_rate{u.map()};
  Vector<double> differential{u.map()};  // not 0 for the free dofs whose rate has appeared
  std::optional<detail::FieldRows> fields = std::nullopt, controlled = std::nullopt;
  std::vector<double> variations = {}, tried_variations = {}, allowed = {};  // [field]
  std::optional<detail::Ida> ida = std::nullopt;
  std::pair<GlobalIndex, GlobalIndex> known =
      {};  // the checksum of u and the constraints' revision
  GlobalIndex steps_since_start = 0;
  bool has_jumped = false;
  double resolution = 1e-14;  // the shortest step, as a fraction of the run
  double tried_time = 0;
  std::string failure = {};

  [[nodiscard]] std::pair<GlobalIndex, GlobalIndex> fingerprint() const {
    return {detail::checksum(u), detail::ConstraintAccess::revision(constraints)};
  }

  // A capacity may be 0 at the start, so this is repeated after steps 1, 2, 4 and so on.
  void find_differential_dofs() {
    const auto assemble_with = [&](double shift) {
      rate.shift = shift;
      K.fill(0);
      work.fill(0);
      assemble(K, work, rate, time);
    };
    const double shift = rate.shift;
    assemble_with(0);
    const CsrMatrix<double> steady = K;
    assemble_with(1e40);
    rate.shift = shift;
    mark_changed_columns(constraints, steady, K, differential);
    if (norm(differential) == 0 && constraints.n_constrained() < u.map()->n_global()) {
      throw InputError(
          "the tangent does not change with rate.shift, so no equation has a time derivative; add "
          "rate.shift times the capacity matrix to K, or pass the rate to from_residual");
    }
    controlled.emplace(u.map(), flag_zeros(differential).data());
  }

  // How far each field of the present u varies, in space or since the start.
  std::vector<double> present_variations() {
    work = u;
    axpby(-1, first, 1, work);
    const detail::Extents sizes = fields->extents(u), changes = fields->extents(work);
    std::vector<double> result(sizes.size());
    for (std::size_t k = 0; k < sizes.size(); ++k)
      result[k] = std::max(sizes[k].range, changes[k].magnitude);
    return result;
  }

  // A field that starts from rest has no scale yet, and takes one from the steps that are tried.
  void set_allowed_errors(const DenseMatrix& blocks) {
    const std::vector<double> present = present_variations();
    const detail::Extents floors = detail::with_floors<double>(fields->extents(u), blocks);
    for (std::size_t k = 0; k < present.size(); ++k) {
      tried_variations[k] = std::max(tried_variations[k], present[k]);
      const double scale =
          std::max({variations[k], 1e-2 * tried_variations[k], present[k], floors[k].range});
      allowed[k] = std::max(options.tolerance * scale, 1e-13 * floors[k].magnitude);
    }
  }

  [[nodiscard]] double measure(const Vector<double>& error) const {
    const detail::Extents errors = controlled->extents(error);
    double worst = 0;
    for (std::size_t k = 0; k < errors.size(); ++k) {
      if (errors[k].magnitude != 0) worst = std::max(worst, errors[k].magnitude / allowed[k]);
    }
    return worst;
  }

  const Vector<double>* correct(double t, double shift, const Vector<double>& guess,
                                const Vector<double>& rate_at_guess) {
    u = predicted = guess;
    predicted_rate = rate_at_guess;
    rate.shift = shift;
    const NewtonResult result = newton.solve(tried_time = t);
    ++counts.rejected_steps;  // until it is accepted
    counts.newton_iterations += result.iterations;
    counts.linear_iterations += result.linear_iterations;
    failure = result.message;
    if (!result.converged) return nullptr;
    set_allowed_errors(fields->count() > 1 ? fields->block_sizes(K) : DenseMatrix());
    return &u;
  }

  void restart(double first_step) {
    ida.reset();
    constraints.update(time);
    apply(constraints, u);
    detail::require_finite(u, "u", time);
    accepted = u;
    if (!fields) first = u;
    fields.emplace(u.map(), constraints.view().constrained);
    for (auto* list : {&variations, &tried_variations, &allowed}) list->resize(fields->count());
    set_allowed_errors({});
    variations = tried_variations;
    steps_since_start = 0;
    find_differential_dofs();
    ida.emplace(
        detail::Ida::Problem{[this](double t, double shift, const Vector<double>& guess,
                                    const Vector<double>& rate_at_guess) {
                               return correct(t, shift, guess, rate_at_guess);
                             },
                             [this](const Vector<double>& error) { return measure(error); }},
        time, u, options.max_order, first_step);
  }

  [[nodiscard]] bool has_just_jumped() const { return has_jumped && steps_since_start < 4; }

  // If the error does not fall with the step, the solution jumps, as it does after a sudden load or
  // at an impulsive start. One very short step of backward Euler finds the state after the jump.
  // Its algebraic dofs hold an impulse, and are dropped.
  void jump(double end, double shortest) {
    const double dt = std::min(8 * shortest, end - time);
    ida.reset();
    if (has_just_jumped() ||
        correct(time + dt, 1 / dt, accepted, Vector<double>(u.map())) == nullptr) {
      throw SolverError(text("at the time ", time, " even a step of ", shortest, " fails: ",
                             !failure.empty()
                                 ? failure
                                 : "its error is above the tolerance; the solution may "
                                   "blow up, or change too fast for so long a run"));
    }
    copy_unmarked(differential, accepted, u);
    apply(constraints, u);
    rate.values.fill(0);
    std::ranges::fill(tried_variations, 0);
    has_jumped = true;
  }

  // Returns false if it has taken no step, and is to be called again.
  bool step(double end) {
    const double span = end - first_time;
    const double longest = options.longest_step.value_or(span / 50);
    const double shortest =
        std::max(resolution * span, 64 * std::numeric_limits<double>::epsilon() * std::abs(time));
    if (!ida || known != fingerprint()) {
      restart(std::min({longest, 1e-3 * span, 1e11 * shortest, end - time}));
    } else if ((steps_since_start & (steps_since_start - 1)) == 0) {
      find_differential_dofs();
    }
    if (!ida->step(end, shortest, longest)) {
      // What is still too fast after a jump was none, but a stiff transient.
      if (has_just_jumped() && std::exchange(resolution, 1e-28) > 1e-28) {
        ida.reset();
        u = accepted;
        return false;
      }
      jump(end, shortest);
    }
    time = end - tried_time <= 4 * shortest ? end : tried_time;
    accepted = u;
    accepted_rate = rate.values;
    const std::vector<double> present = present_variations();
    for (std::size_t k = 0; k < present.size(); ++k)
      variations[k] = std::max(variations[k], present[k]);
    known = fingerprint();
    ++steps_since_start;
    ++counts.steps;
    --counts.rejected_steps;
    return true;
  }
};

Bdf::Bdf(const ConstraintHandler& constraints, CsrMatrix<double>& K, Vector<double>& u,
         Assemble assemble, const BdfOptions& options) {
  if (!has_sundials()) {
    throw InputError(
        "Bdf needs SUNDIALS 6, which this build of Cementite lacks; install libsundials-dev, and "
        "build again");
  }
  if (!assemble) throw InputError("the stepper needs a function that assembles K and r");
  state_ = std::make_unique<State>(constraints, K, u, std::move(assemble), options);
}

Bdf::Bdf(Bdf&&) noexcept = default;
Bdf& Bdf::operator=(Bdf&&) noexcept = default;
Bdf::~Bdf() = default;

void Bdf::advance(double end, const std::function<void()>& commit) {
  State& state = *state_;
  if (end != state.time) detail::check_step(state.time, end - state.time);
  while (state.time < end) {
    state.referents.require_alive("the stepper");
    state.accepted = state.u;
    try {
      if (!state.step(end)) continue;
    } catch (...) {
      state.ida.reset();
      state.u = state.accepted;
      state.rate.values = state.accepted_rate;
      state.constraints.update(state.time);
      throw;
    }
    if (commit) commit();
  }
}

double Bdf::time() const { return state_->time; }
const TimeDerivative& Bdf::rate() const { return state_->rate; }
const BdfCounts& Bdf::counts() const { return state_->counts; }
Newton<double>& Bdf::newton() { return state_->newton; }

}  // namespace cementite
