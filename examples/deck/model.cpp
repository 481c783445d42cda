#include "deck/model.hpp"

#include <algorithm>

namespace deck {

double Amplitude::at(double time) const {
  const std::size_t after = std::ranges::upper_bound(times, time) - times.begin();
  if (after == 0) return values.front();
  if (after == times.size()) return values.back();
  return std::lerp(values[after - 1], values[after],
                   (time - times[after - 1]) / (times[after] - times[after - 1]));
}

std::array<Triple, 3> Model::axes(Index node) const {
  double rows[3][3];
  transforms[is_transformed(node) ? node_transforms[node] : 0].axes_at(position(node).data(), rows);
  std::array<Triple, 3> result{};
  for (int k = 0; k < 9; ++k) result[k / 3][k % 3] = rows[k / 3][k % 3];
  return result;
}

void Model::add_terms(Field field, Index dof, double weight, std::vector<Term>& terms) const {
  if (field == Field::temperature || !is_transformed(dof / 3))
    return terms.push_back({dof, weight});
  const Triple axis = axes(dof / 3)[dof % 3];
  // The largest component comes first, since it is the best one to eliminate.
  const auto largest = std::ranges::max_element(axis, {}, [](double x) { return std::abs(x); });
  for (int k = 0; k < 3; ++k) {
    const int d = static_cast<int>(largest - axis.begin() + k) % 3;
    if (std::abs(axis[d]) > 1e-14) terms.push_back({dof / 3 * 3 + d, weight * axis[d]});
  }
}

double Model::value(const Step& step, const Condition& condition, double time, double start) const {
  if (condition.frozen) return start;
  if (condition.amplitude >= 0) {
    const Amplitude& amplitude = amplitudes[condition.amplitude];
    const double offset = amplitude.total_time ? step.start_time : 0;
    return condition.value * amplitude.at(offset + time - condition.delay);
  }
  return step.ramps ? std::lerp(start, condition.value, time / step.period) : condition.value;
}

bool Model::is_plastic() const {
  return std::ranges::any_of(sections,
                             [](const Section& one) { return one.isotropic_hardening.rows > 0; });
}

bool Model::is_hyperelastic() const {
  return std::ranges::any_of(sections,
                             [](const Section& one) { return one.law >= Law::polynomial; });
}

cementite::MeshData Model::mesh() const {
  cementite::MeshData mesh{.coordinates = coordinates,
                           .cells = cell_nodes,
                           .source = deck.files()[0],
                           .cell_tags = written->element_numbers};
  mesh.model.files = deck.files();
  const bool uniform =
      std::ranges::all_of(rules, [&](const Rule& one) { return one.kind == rules[0].kind; });
  for (Index cell = 0; cell < (uniform ? 1 : n_cells()); ++cell)
    mesh.kinds.push_back(rule(cell).kind);
  for (std::size_t k = 0; k < ties.size(); ++k) {
    const std::string name = "tie " + std::to_string(k + 1);
    mesh.facet_sets[name + " master"] = ties[k].master_facets;
    if (ties[k].dependent_facets.empty()) {
      mesh.node_sets[name] = ties[k].dependent_nodes;
    } else {
      mesh.facet_sets[name] = ties[k].dependent_facets;
    }
  }
  return mesh;
}

Index Model::add_node(const Triple& x, std::optional<Index> original) {
  const Index node = n_nodes();
  coordinates.insert(coordinates.end(), x.begin(), x.end());
  originals.push_back(original.value_or(node));
  n_cells_around.push_back(0);
  return node;
}

}  // namespace deck
