// Finds null gradients by products with random vectors, and projects by conjugate gradients on the
// potentials.

#include "cementite/fem/solvers/multigrid/auxiliary/null_gradients.hpp"

#include <utility>

#include "cementite/fem/dofs/moments/derivative_rows.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/direct/direct_solver.hpp"
#include "cementite/fem/solvers/selection/costs.hpp"

namespace cementite::detail {
namespace {

constexpr const char* gradients_label = "Cementite::solve::gradients";

// The discrete gradient of an edge field, applied without a stored matrix.
struct GradientRows {
  DofHandlerBase dofs;
  FieldInfo field;
  DofHandlerBase potentials = potentials_of(dofs, field);
  DerivativeRows rows{dofs, field, potentials, potentials.fields()[0]};

  GradientRows(const std::shared_ptr<const IndexMap>& map, int number)
      : dofs(DofHandlerAccess::handler_of(map).value()), field(dofs.fields()[number]) {}
};

// Tells the field's nodes from the others of its handler.
struct IsOfField {
  DerivativeRowsView rows;

  KOKKOS_FUNCTION bool operator()(Index node) const {
    const int local =
        rows.first_entries[node] % rows.target.nodes_per_cell - rows.target.first_node;
    return local >= 0 && local < rows.target.n_nodes;
  }
};

// [local potential][2]: G^T y and |G|^T |y|, for the owned potentials. The order of the sums
// varies, which matters only in their last bits.
template <class T>
DeviceArray<double> divergence_of(const GradientRows& G, const Vector<T>& y) {
  const ExecutionSpace& space = y.context().space();
  const IndexMap& map = *G.potentials.map();
  auto sums = allocate_filled<double>(space, gradients_label, GlobalIndex{2} * map.n_local());
  const IsOfField is_of_field{G.rows.view()};
  const Index* first_dofs = numbering(G.dofs).first_dofs.data();
  const T* values = y.values().data();
  for_each(
      space, gradients_label, numbering(G.dofs).n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        if (!is_of_field(node)) return;
        is_of_field.rows.for_each(node, [&](GlobalIndex column, double value) {
          const double term = value * values[first_dofs[node]];
          Kokkos::atomic_add(&sums(2 * column), term);
          Kokkos::atomic_add(&sums(2 * column + 1), abs(term));
        });
      });
  map.accumulate(sums, 2);
  return sums;
}

// A gradient g is a null vector if g^T K x cancels to rounding for random vectors x. One of them
// may hide a small mass term by chance, so the trials go on for as long as there are candidates.
template <class T>
NullPotentials null_potentials_of(const LinearOperator<T>& K, int field) {
  constexpr int most_trials = 10;
  const double noise = 32 * epsilon_of<T>;
  const GradientRows G(K.map(), field);
  const IndexMap& map = *G.potentials.map();
  const ExecutionSpace& space = map.context().space();
  const auto flags = allocate<std::uint8_t>(space, gradients_label, map.n_local());
  const auto excess = allocate_filled<double>(space, gradients_label, map.n_owned());
  Vector<T> x(K.map()), y(K.map());
  double count = 1;
  for (int seed = 0; seed < most_trials && count > 0; ++seed) {
    fill_with_noise(seed, x);
    K.apply(x, y);
    const DeviceArray<double> trial = divergence_of(G, y);
    count = sums_over<1>(
        map, gradients_label, KOKKOS_LAMBDA(GlobalIndex j, double* sums) {
          excess(j) += abs(trial(2 * j)) - noise * trial(2 * j + 1);
          flags(j) = excess(j) <= 0 ? 1 : 0;
          sums[0] += flags(j);
        })[0];
  }
  map.update_ghosts(flags);
  return {field, static_cast<GlobalIndex>(count), flags};
}

// The flags of the potentials, by the nodes of a transfer, which may have more ghosts.
DeviceArray<std::uint8_t> with_ghosts(const IndexMap& nodes, const DeviceArray<std::uint8_t>& own) {
  const ExecutionSpace& space = nodes.context().space();
  auto flags = allocate<std::uint8_t>(space, gradients_label, nodes.n_local());
  copy_array(space, subarray(flags, 0, nodes.n_owned()), subarray(own, 0, nodes.n_owned()));
  nodes.update_ghosts(flags);
  return flags;
}

void mark_reached_rows(const GradientRows& G, const NullPotentials& null, Vector<double>& marks) {
  const IsOfField is_of_field{G.rows.view()};
  const Index* first_dofs = numbering(G.dofs).first_dofs.data();
  const std::uint8_t* flags = null.flags.data();
  double* values = marks.view().data;
  for_each(
      marks.context().space(), gradients_label, numbering(G.dofs).n_owned_nodes,
      KOKKOS_LAMBDA(Index node) {
        if (!is_of_field(node)) return;
        is_of_field.rows.for_each(node, [&](Index column, double) {
          if (flags[column] != 0) values[first_dofs[node]] = 1;
        });
      });
  marks.context().fence();  // the kernel reads the tables of G
}

// The conductors get a weight so much larger that each has one potential, to about six digits.
constexpr double conductor_weight = 1e6;

BlockMatrix conductances(const Subsystem& rows, const Vector<double>& outside,
                         const Vector<double>& stiffness) {
  const ExecutionSpace& space = outside.context().space();
  const Index n = rows.size();
  BlockMatrix W{{n, n, allocate<GlobalIndex>(space, gradients_label, n + 1),
                 iota(space, gradients_label, n)}};
  W.make_zeros(space);
  const double inside = conductor_weight * maximum(stiffness);
  const Index* dofs = rows.dofs.data();
  const double *marks = outside.values().data(), *given = stiffness.values().data();
  for_each(
      space, gradients_label, n + 1, KOKKOS_LAMBDA(Index k) {
        W.graph.offsets(k) = k;
        if (k < n) W.values(k) = marks[dofs[k]] != 0 ? given[dofs[k]] : inside;
      });
  return W;
}

// A Laplacian's rows, made regular: its free constants get a little energy, and an empty row a 1.
HostRows<double> regular_rows(const IndexMap& nodes, const BlockMatrix& A) {
  const ExecutionSpace& space = nodes.context().space();
  const auto offsets = to_host(space, A.graph.offsets);
  const auto columns = to_host(space, A.graph.columns);
  const auto values = to_host(space, A.values);
  HostRows<double> rows;
  for (Index i = 0; i < nodes.n_owned(); ++i) {
    for (GlobalIndex at = offsets[i]; at < offsets[i + 1]; ++at) {
      const Index j = columns[at];
      rows.columns.push_back(nodes.global(j));
      rows.values.push_back(j != i ? values[at] : values[at] == 0 ? 1 : (1 + 1e-12) * values[at]);
    }
    rows.offsets.push_back(std::ssize(rows.columns));
  }
  return rows;
}

}  // namespace

struct GradientProjection::Factors {
  BlockMatrix laplacian;
  DirectSolver solver;
  std::optional<Factored> outcome = std::nullopt;
};

template <class T>
std::vector<NullPotentials> find_null_potentials(const LinearOperator<T>& K) {
  std::vector<NullPotentials> found;
  const auto dofs = DofHandlerAccess::handler_of(K.map());
  for (int field = 0; dofs && field < std::ssize(dofs->fields()); ++field) {
    if (dofs->fields()[field].family != Family::nedelec) continue;
    NullPotentials null = null_potentials_of(K, field);
    if (null.count > 0) found.push_back(std::move(null));
  }
  return found;
}

template <class T>
double relative_divergence(const NullPotentials& null, const Vector<T>& f) {
  const GradientRows G(f.map(), null.field);
  const DeviceArray<double> sums = divergence_of(G, f);
  const std::uint8_t* flags = null.flags.data();
  double largest[2];
  for (int k = 0; k < 2; ++k) {
    largest[k] = max_over(
        *G.potentials.map(), gradients_label, KOKKOS_LAMBDA(GlobalIndex j) {
          return flags[j] != 0 || k == 1 ? abs(sums(2 * j + k)) : 0;
        });
  }
  return largest[0] > 0 ? largest[0] / largest[1] : 0;
}

GradientProjection::GradientProjection(const Unknowns& edges, const BlockMatrix& W,
                                       const NullPotentials* kept)
    : rows_(edges.subsystem),
      transfer_(derivative_transfer(edges, W.graph)),
      hierarchy_(transfer_.coarse, {}) {
  const GalerkinPlan& plan = transfer_.plan;
  const ExecutionSpace& space = plan.coarse_nodes->context().space();
  BlockMatrix G = transfer_.P;
  if (kept != nullptr) {
    const auto flags = with_ghosts(*plan.coarse_nodes, kept->flags);
    G = masked(space, G, nullptr, flags.data());
    space.fence();  // the kernel reads the flags
  }
  const BlockMatrix R = restriction(plan, G);
  const BlockMatrix laplacian = coarse_matrix(plan, R, W, G);
  hierarchy_.update(laplacian);
  G_ = {space, G, false};
  transposed_ = {space, R, false};
  laplacian_ = {space, laplacian, false};
  factors_ = std::make_shared<Factors>(
      Factors{laplacian, DirectSolver(plan.coarse_nodes->communicator())});
}

// Returns whether this call has made the factors.
bool GradientProjection::try_factors() const {
  if (factors_->outcome) return false;
  factors_->outcome =
      factors_->solver.factorise(regular_rows(*transfer_.plan.coarse_nodes, factors_->laplacian),
                                 {}, epsilon_of<double>, last_resort_seconds / 10);
  return factors_->outcome == Factored::regular;
}

void GradientProjection::precondition(const Vector<double>& r, Vector<double>& z) const {
  if (factors_->outcome == Factored::regular) {
    z = Vector<double>(r.map(), factors_->solver.solve(r.to_host()));
  } else {
    convert_values(r.context().space(), z.size(), hierarchy_.apply(r.values().data()),
                   z.view().data);
  }
}

// With a good preconditioner, r^T z is about the square of the error in the norm of the matrix. The
// solvers' own CG cannot stop on that, and refuses the constants that this matrix may leave free.
Vector<double> GradientProjection::gradient_for(const Vector<double>& y,
                                                double squared_tolerance) const {
  const NodeMap& nodes = transfer_.plan.coarse_nodes;
  Vector<double> on_edges(rows_.nodes), x(nodes), best(nodes), r(nodes), z(nodes), p(nodes);
  gather(rows_, y.values().data(), on_edges.view().data);
  transposed_.multiply(*rows_.nodes, on_edges.values(), Update<double>{r.view().data});
  double least = infinity;
  double before = infinity;
  double rounding = 0;
  for (int k = 0, since_best = 0;; ++k, ++since_best) {
    const bool is_accurate = least <= rounding;
    if (since_best >= (is_accurate ? 10 : 200)) break;
    // Stretched cells slow multigrid down.
    if (k == 30 && !is_accurate && try_factors()) return gradient_for(y, squared_tolerance);
    precondition(r, z);
    const double error = dot(r, z);
    if (k == 0) rounding = 1e-14 * error;
    if (error >= 0 && error < least) {
      if (error < least / 2) since_best = 0;
      least = error;
      best = x;
    }
    if (!(error > squared_tolerance)) break;
    axpby(1, z, error / std::exchange(before, error), p);
    laplacian_.multiply(*nodes, p.values(), Update<double>{z.view().data});
    const double length = error / dot(p, z);
    axpby(length, p, 1, x);
    axpby(-length, z, 1, r);
  }
  G_.multiply(*nodes, best.values(), Update<double>{on_edges.view().data});
  Vector<double> gradient(y.map());
  scatter(rows_, on_edges.values().data(), gradient.view().data);
  return gradient;
}

template <class T>
CurrentBalance::CurrentBalance(const NullPotentials& null, const Vector<T>& weights)
    : outside_(weights.map()), stiffness_(weights.map()) {
  const GradientRows G(weights.map(), null.field);
  mark_reached_rows(G, null, outside_);
  stiffness_ = outside_;
  divide(precision_cast<double>(weights), stiffness_);
  const Unknowns edges = field_unknowns<double>(G.dofs, G.field);
  projection_.emplace(edges, conductances(edges.subsystem, outside_, stiffness_), nullptr);
}

// This is an augmented Lagrangian method: each pass adds to the currents within the conductors, and
// so gains six digits on what their finite weight lets leak. A weak conductor would magnify that
// leak in its field.
void CurrentBalance::apply(Vector<double>& f) const {
  const double unit = largest_magnitude(f);
  if (unit == 0) return;
  Vector<double> currents(f.map()), change(f.map());
  axpby(1 / unit, f, 0, currents);
  multiply(outside_, currents);
  const double tolerance = 1e-14 * norm(currents), stiffest = maximum(stiffness_);
  const auto gradient = [&] {
    return projection_.value().gradient_for(currents, tolerance * tolerance / stiffest);
  };
  for (int pass = 0; pass < 3; ++pass) {
    change = gradient();
    Vector<double> inside = change;
    multiply(outside_, inside);
    axpby(1, change, -1, inside);
    axpby(-conductor_weight * stiffest, inside, 1, currents);
    multiply(stiffness_, change);
  }
  axpby(-unit, change, 1, f);
  // One more projection removes the rounding errors that the weight causes.
  axpby(-1, change, 1, currents);
  change = gradient();
  multiply(stiffness_, change);
  axpby(-unit, change, 1, f);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                       \
  template std::vector<NullPotentials> find_null_potentials(const LinearOperator<T>&); \
  template double relative_divergence(const NullPotentials&, const Vector<T>&);        \
  template CurrentBalance::CurrentBalance(const NullPotentials&, const Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
