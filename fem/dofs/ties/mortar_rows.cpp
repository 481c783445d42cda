// The mortar conditions say that the jump across the tie is orthogonal to a multiplier for each
// dependent node. On the covered part of each facet, the multipliers are biorthogonal to the shape
// functions of the dependent nodes, so each condition can be solved for its node alone. They also
// add up to 1 there, so a uniform traction passes through exactly, which is the patch test.

#include <algorithm>
#include <limits>
#include <numeric>

#include "cementite/fem/dofs/ties/mortar.hpp"

namespace cementite::detail {
namespace {

using FacetMatrix = std::array<NodeWeights, most_facet_nodes>;

// A node is dependent if this much of its support is covered. One that lies farther beyond the
// primary surface would be extrapolated, with large weights.
constexpr double enough_cover = 0.2;
constexpr double least_cover = 1e-4;

// Solves A X = B in place, for a positive semidefinite A. An unknown whose row depends on the
// earlier ones, as it may on a sliver, becomes 0.
void solve_gram(int n, FacetMatrix a, FacetMatrix& b) {
  NodeWeights diagonal{};
  for (int i = 0; i < n; ++i) diagonal[i] = a[i][i];
  for (int i = 0; i < n; ++i) {
    const double scale = a[i][i] > 1e-11 * std::abs(diagonal[i]) ? 1 / a[i][i] : 0;
    for (double& entry : a[i]) entry *= scale;
    for (double& entry : b[i]) entry *= scale;
    for (int r = 0; r < n; ++r) {
      const double factor = r == i ? 0 : a[r][i];
      for (int c = 0; c < most_facet_nodes; ++c) {
        a[r][c] -= factor * a[i][c];
        b[r][c] -= factor * b[i][c];
      }
    }
  }
}

double inner(const NodeWeights& a, const double* b, int n) {
  return std::inner_product(a.begin(), a.begin() + n, b, 0.0);
}

// Rows are short, so a linear search is quickest.
void add_term(std::vector<AffineTerm>& terms, Index node, double weight) {
  const auto found = std::ranges::find(terms, node, &AffineTerm::dof);
  if (found == terms.end()) {
    terms.push_back({node, weight});
  } else {
    found->weight += weight;
  }
}

class DualMortar {
 public:
  DualMortar(const MortarProblem& problem, const std::vector<bool>& blocked)
      : problem_(problem), traces_(problem.secondary.traces), nodes_(problem.positions.size()) {
    // The vertex functions of 6-node and 8-node facets have no positive integral, and neither has
    // a quadratic one on the axis. They borrow a share of the functions of their edges.
    const auto needs_share = [&](const FacetTrace& trace) {
      return trace.basis.n_nodes == 6 || trace.basis.n_nodes == 8;
    };
    if (problem.axisymmetric || std::ranges::any_of(traces_, needs_share)) share_ = 0.2;
    choose_dependent(blocked, false);
    choose_dependent(blocked, true);
  }

  MortarRows rows() {
    MortarRows result;
    find_neighbours();
    for (Index k = 0; k < std::ssize(traces_); ++k) {
      if (problem_.integrals[k].partners.empty()) continue;
      if (!add_conditions(k) && !hand_over(k)) result.left_over.push_back(k);
    }
    for (Node& node : nodes_) {
      for (AffineTerm& term : node.terms) term.weight /= node.covered;
    }
    for (Index k = 0; k < std::ssize(nodes_); ++k) {
      if (nodes_[k].dependent) result.rows.push_back(row_of(k));
    }
    return result;
  }

 private:
  struct Node {
    bool dependent = false;
    double covered = 0, whole = 0;         // the integrals of its function
    double best_nearby = 0;                // the largest cover of a node on its facets
    std::array<Index, 2> ends = {-1, -1};  // the vertices of a middle node's edge
    Index neighbour = -1;                  // the nearest dependent node on its facets
    Index partner = -1;                    // the nearest primary facet, if there is a gap
    std::vector<AffineTerm> terms = {};

    [[nodiscard]] double cover() const { return whole > 0 ? covered / whole : 0; }
  };

  [[nodiscard]] double distance_between(Index a, const Triple& x) const {
    return length(difference(problem_.positions[a], x));
  }

  // A node's function after the transformation, as a combination of the facet's shape functions.
  [[nodiscard]] NodeWeights function_of(const FacetTrace& trace, int node) const {
    NodeWeights weights{};
    weights[node] = 1;
    const int n = trace.basis.n_vertices;
    for (int e = 0; e < trace.basis.n_edges() && trace.basis.quadratic(); ++e) {
      const bool at_node = e == node || (e + 1) % n == node;
      if (at_node && nodes_[trace.nodes[n + e]].dependent) weights[n + e] = share_;
    }
    return weights;
  }

  // The integrals of a facet's shape functions over its covered part.
  [[nodiscard]] NodeWeights covered_integrals(Index facet) const {
    const std::vector<double>& products = problem_.integrals[facet].products;
    const int n = traces_[facet].basis.n_nodes;
    NodeWeights sums{};
    for (int k = 0; k < n * n && !products.empty(); ++k) sums[k % n] += products[k];
    return sums;
  }

  // The middle nodes come first, since the functions of the vertices depend on them.
  void choose_dependent(const std::vector<bool>& blocked, bool vertices) {
    const auto for_each_node = [&](const auto& visit) {
      for (Index k = 0; k < std::ssize(traces_); ++k) {
        const FacetBasis& basis = traces_[k].basis;
        const int end = vertices ? basis.n_vertices : basis.n_nodes;
        for (int j = vertices ? 0 : basis.n_vertices; j < end; ++j) {
          visit(k, j, nodes_[traces_[k].nodes[j]]);
        }
      }
    };
    for_each_node([&](Index k, int j, Node& node) {
      const FacetTrace& trace = traces_[k];
      const int n = trace.basis.n_nodes, edge = j - trace.basis.n_vertices;
      node.covered += inner(function_of(trace, j), covered_integrals(k).data(), n);
      for (int i = 0; i < n; ++i) {  // as if all its edges were dependent
        const int e = i - trace.basis.n_vertices;
        const bool lends = e >= 0 && e < trace.basis.n_edges() &&
                           (e == j || (e + 1) % trace.basis.n_vertices == j);
        node.whole += (i == j ? 1 : 0) * problem_.integrals[k].whole[i] +
                      (lends ? share_ : 0) * problem_.integrals[k].whole[i];
      }
      if (edge < 0 || edge >= trace.basis.n_edges()) return;
      node.ends = {trace.nodes[edge], trace.nodes[(edge + 1) % trace.basis.n_vertices]};
    });
    for_each_node([&](Index k, int, Node& node) {
      for (int i = 0; i < traces_[k].basis.n_nodes; ++i) {
        node.best_nearby = std::max(node.best_nearby, nodes_[traces_[k].nodes[i]].cover());
      }
    });
    for_each_node([&](Index k, int j, Node& node) {
      const double needed = problem_.last_resort
                                ? std::clamp(node.best_nearby / 2, least_cover, enough_cover)
                                : enough_cover;
      // The factor keeps rounding from deciding on a regular mesh.
      node.dependent = !blocked[traces_[k].nodes[j]] && node.cover() > 0.999 * needed;
    });
  }

  void find_neighbours() {
    for (const FacetTrace& trace : traces_) {
      for (int i = 0; i < trace.basis.n_nodes; ++i) {
        Node& node = nodes_[trace.nodes[i]];
        const Triple& x = problem_.positions[trace.nodes[i]];
        for (int j = 0; j < trace.basis.n_nodes && !node.dependent; ++j) {
          if (is_nearer(trace.nodes[j], node.neighbour, x)) node.neighbour = trace.nodes[j];
        }
      }
    }
  }

  [[nodiscard]] bool is_nearer(Index node, Index best, const Triple& x) const {
    return node >= 0 && nodes_[node].dependent &&
           (best < 0 || distance_between(node, x) < distance_between(best, x));
  }

  // Adds a facet's share of a node's condition, for a multiplier with these coefficients.
  void add_condition(Index facet, Index to, const NodeWeights& multiplier) {
    const MortarIntegrals& sums = problem_.integrals[facet];
    const int n = traces_[facet].basis.n_nodes;
    Node& node = nodes_[to];
    for (int c = 0; c < std::ssize(sums.columns); ++c) {
      if (nodes_[sums.columns[c]].dependent) continue;
      const double integral = inner(multiplier, &sums.products[c * n], n);
      add_term(node.terms, sums.columns[c], c < n ? -integral : integral);
    }
    if (!sums.gap) return;
    const auto distance_to = [&](Index k) {
      return distance_between(to, problem_.primary.facets[k].centre());
    };
    double least =
        node.partner < 0 ? std::numeric_limits<double>::max() : distance_to(node.partner);
    for (const Index partner : sums.partners) {
      const double distance = distance_to(partner);
      if (distance >= least) continue;
      least = distance;
      node.partner = partner;
    }
  }

  // Returns false if the facet has no dependent node.
  bool add_conditions(Index facet) {
    const FacetTrace& trace = traces_[facet];
    const int n = trace.basis.n_nodes;
    FacetMatrix functions{}, gram{};
    std::array<Index, most_facet_nodes> own{};
    int count = 0;
    double total = 0;
    for (int j = 0; j < n; ++j) {
      if (!nodes_[trace.nodes[j]].dependent) continue;
      own[count] = trace.nodes[j];
      functions[count++] = function_of(trace, j);
      total += nodes_[trace.nodes[j]].covered;
    }
    for (int i = 0; i < count; ++i) {
      NodeWeights products{};
      for (int c = 0; c < n; ++c) {
        products[c] = inner(functions[i], &problem_.integrals[facet].products[c * n], n);
      }
      for (int j = 0; j < count; ++j) gram[i][j] = inner(functions[j], products.data(), n);
    }
    FacetMatrix dual = functions;
    solve_gram(count, gram, dual);
    // What the multipliers lack of 1 is orthogonal to the functions, so it can be shared out.
    const NodeWeights integrals = covered_integrals(facet);
    NodeWeights lack;
    lack.fill(1);
    for (int i = 0; i < count; ++i) {
      const double scale = inner(functions[i], integrals.data(), n);
      for (int c = 0; c < n; ++c) lack[c] -= dual[i][c] *= scale;
    }
    for (int i = 0; i < count; ++i) {
      for (int c = 0; c < n; ++c) dual[i][c] += lack[c] * nodes_[own[i]].covered / total;
      add_condition(facet, own[i], dual[i]);
    }
    return count > 0;
  }

  // Extends the multiplier of a node on an adjacent facet over this one, if there is such a node.
  bool hand_over(Index facet) {
    const FacetTrace& trace = traces_[facet];
    const Triple centre = problem_.secondary.facets[facet].centre();
    Index best = -1;
    for (int j = 0; j < trace.basis.n_nodes; ++j) {
      const Index other = nodes_[trace.nodes[j]].neighbour;
      if (is_nearer(other, best, centre)) best = other;
    }
    NodeWeights one;
    one.fill(1);
    if (best >= 0) add_condition(facet, best, one);
    return best >= 0;
  }

  // Undoes the transformation, and drops the weights that are rounding errors.
  [[nodiscard]] TieRow row_of(Index k) const {
    const Node& node = nodes_[k];
    TieRow row{k, node.terms};
    Index partner = node.partner;
    for (const Index end : node.ends) {
      if (end < 0 || share_ == 0 || !nodes_[end].dependent) continue;
      for (const AffineTerm& term : nodes_[end].terms) {
        add_term(row.terms, term.dof, share_ * term.weight);
      }
      if (partner < 0) partner = nodes_[end].partner;
    }
    std::erase_if(row.terms, [](const AffineTerm& term) { return std::abs(term.weight) < 1e-12; });
    double sum = 0;
    for (const AffineTerm& term : row.terms) sum += term.weight;
    for (AffineTerm& term : row.terms) term.weight /= sum;
    if (partner >= 0) bridge_gap(row, problem_.primary.traces[partner], problem_.positions);
    return row;
  }

  const MortarProblem& problem_;
  const std::vector<FacetTrace>& traces_;
  std::vector<Node> nodes_;
  double share_ = 0;
};

}  // namespace

MortarRows mortar_rows(const MortarProblem& problem, const std::vector<bool>& blocked) {
  return DualMortar(problem, blocked).rows();
}

// The gradient is that of the least-squares fit of a linear function to the cell's vertices.
void bridge_gap(TieRow& row, const FacetTrace& facet, const std::vector<Triple>& positions) {
  const Triple& x = positions[row.node];
  Triple gap{}, centre{};
  for (const AffineTerm& term : row.terms) {
    gap = plus_times(gap, term.weight, difference(x, positions[term.dof]));
  }
  const int n = facet.n_cell_vertices;
  std::array<Triple, 8> arms{};
  for (int v = 0; v < n; ++v) {
    arms[v] = difference(positions[facet.cell_vertices[v]], x);
    centre = plus_times(centre, 1.0 / n, arms[v]);
  }
  FacetMatrix moments{}, solution{};
  for (int v = 0; v < n; ++v) {
    arms[v] = difference(arms[v], centre);
    for (int k = 0; k < 9; ++k) moments[k / 3][k % 3] += arms[v][k / 3] * arms[v][k % 3];
  }
  if (length(gap) < 1e-12 * length(arms[0])) return;
  for (int d = 0; d < 3; ++d) solution[d][0] = gap[d];
  solve_gram(3, moments, solution);
  for (int v = 0; v < n; ++v) {
    add_term(row.terms, facet.cell_vertices[v],
             dot_product(arms[v], {solution[0][0], solution[1][0], solution[2][0]}));
  }
}

}  // namespace cementite::detail
