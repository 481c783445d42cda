// Reads materials, orientations and sections.

#include <algorithm>
#include <numbers>
#include <set>

#include "deck/input/card.hpp"

namespace deck {
namespace {

/// The values of a property at one temperature.
struct PropertyRow {
  std::vector<double> values;
  double temperature = 0;
  DeckLocation location;
};
using PropertyRows = std::vector<PropertyRow>;

/// Each row has `width` values and a temperature, with up to 8 numbers on a line.
PropertyRows read_rows(const Card& card, std::size_t width) {
  PropertyRows rows;
  const std::size_t n_lines = width / 8 + 1;
  (void)card.line();
  for (std::size_t first = 0; first < card.lines().size(); first += n_lines) {
    PropertyRow row{{}, 0, card.lines()[first].location};
    for (std::size_t k = 0; k <= width; ++k) {
      if (first + k / 8 >= card.lines().size()) {
        if (k < width)
          card.fail(row.location, text("expected ", width, " constants; add the rest"));
        row.values.push_back(0);
        continue;
      }
      const DeckLine& line = card.lines()[first + k / 8];
      card.limit(line, std::min<std::size_t>(8, width + 1 - k / 8 * 8));
      row.values.push_back(card.real(line, k % 8));
    }
    row.temperature = row.values.back();
    row.values.pop_back();
    rows.push_back(std::move(row));
  }
  return rows;
}

/// The upper triangle of the stiffness by columns, from its nine orthotropic entries.
std::vector<double> from_orthotropic(const std::vector<double>& D) {
  std::vector<double> all(D.begin(), D.begin() + 6);
  all.resize(21);
  all[9] = D[6];
  all[14] = D[7];
  all[20] = D[8];
  return all;
}

/// From E1, E2, E3, ν12, ν13, ν23, G12, G13 and G23, by inverting the compliance.
std::vector<double> from_engineering(const std::vector<double>& c) {
  const Triple a{1 / c[0], -c[3] / c[0], -c[4] / c[0]}, b{a[1], 1 / c[1], -c[5] / c[1]},
      d{a[2], b[2], 1 / c[2]};
  const double scale = 1 / dot(a, cross(b, d));
  const Triple x = scale * cross(b, d), y = scale * cross(d, a), z = scale * cross(a, b);
  return from_orthotropic({x[0], x[1], y[1], x[2], y[2], z[2], c[6], c[7], c[8]});
}

/// Whether the symmetric matrix with this upper triangle, by columns, is positive definite.
bool is_positive_definite(std::vector<double> A, int size) {
  const auto at = [&](int i, int j) -> double& { return A[j * (j + 1) / 2 + i]; };
  for (int k = 0; k < size; ++k) {
    if (!(at(k, k) > 0) || !std::isfinite(at(k, k))) return false;
    for (int j = k + 1; j < size; ++j) {
      for (int i = k + 1; i <= j; ++i) at(i, j) -= at(k, i) * at(k, j) / at(k, k);
    }
  }
  return true;
}

class MaterialReader {
 public:
  explicit MaterialReader(Model& model) : model_(model) {}

  void read(const Card& card) {
    const std::string& name = card.name();
    if (name == "material") return begin(card);
    constexpr std::string_view properties[] = {"elastic",      "hyperelastic",    "hyperfoam",
                                               "plastic",      "cyclichardening", "density",
                                               "specificheat", "expansion",       "conductivity"};
    if (std::ranges::count(properties, name) == 0) return;
    if (materials_.empty()) card.fail(card.keyword().written + " needs a *Material before it");
    Material& material = materials_.back();
    const bool law = name.starts_with("hyper") || name == "elastic";
    if (!material.given.insert(law ? "elastic" : name).second) {
      card.fail("the material has this property already; take one out");
    }
    Section& section = material.section;
    if (name == "elastic") {
      read_elastic(card, section);
    } else if (law) {
      read_hyperelastic(card, section);
    } else if (name == "plastic" || name == "cyclichardening") {
      (name == "plastic" ? material.plastic : material.cyclic) = &card;
    } else if (name == "expansion") {
      section.expansion = store(card, read_tensor(card));
      section.expansion_zero = card.real("zero", 0);
    } else if (name == "conductivity") {
      section.conductivity = store(card, read_conductivity(card));
    } else {
      const PropertyRows rows = read_rows(card, 1);
      require(card, rows, "the value is negative", [](const auto& v) { return v[0] >= 0; });
      (name == "density" ? section.density : section.specific_heat) = store(card, rows);
    }
  }

  /// The material that a section names, and its number.
  std::pair<Section, int> find(const Card& card) {
    const auto found = numbers_.find(folded(card.value("material")));
    if (found == numbers_.end()) {
      card.fail(text("there is no material ", shown(card.value("material")), "; mend the name"));
    }
    Material& material = materials_[found->second];
    if (material.section.isotropic_hardening.rows == 0) add_plasticity(material);
    return {material.section, found->second};
  }

 private:
  struct Material {
    Section section;
    std::set<std::string> given;
    const Card* plastic = nullptr;
    const Card* cyclic = nullptr;
  };

  void begin(const Card& card) {
    if (!numbers_.try_emplace(folded(card.value("name")), materials_.size()).second) {
      card.fail(text("two materials are called ", shown(card.value("name")), "; rename one"));
    }
    materials_.emplace_back();
    model_.material_names.push_back(upper_case(card.word("name")));
  }

  template <class Test>
  static void require(const Card& card, const PropertyRows& rows, const std::string& fault,
                      const Test& holds) {
    for (const PropertyRow& row : rows) {
      if (!holds(row.values)) card.fail(row.location, fault + "; mend it");
    }
  }

  Table store(const Card& card, const PropertyRows& rows) {
    const Table table{static_cast<Index>(model_.numbers.size()), static_cast<int>(rows.size()),
                      static_cast<int>(rows[0].values.size())};
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (k > 0 && rows[k].temperature <= rows[k - 1].temperature) {
        card.fail(rows[k].location,
                  "the temperatures of a table, and the strains of a curve, must rise; mend them");
      }
      model_.numbers.push_back(rows[k].temperature);
      model_.numbers.insert(model_.numbers.end(), rows[k].values.begin(), rows[k].values.end());
    }
    return table;
  }

  static PropertyRows read_tensor(const Card& card) {
    const std::string type = card.word("type");
    const std::size_t width = type.starts_with("ortho") ? 3 : type.starts_with("aniso") ? 6 : 1;
    PropertyRows rows = read_rows(card, width);
    for (PropertyRow& row : rows) row.values.resize(width == 1 ? 1 : 6);
    return rows;
  }

  static PropertyRows read_conductivity(const Card& card) {
    PropertyRows rows = read_tensor(card);
    require(card, rows, "the conductivity is negative", [](const std::vector<double>& k) {
      return k[0] >= 0 && (k.size() == 1 || (k[1] >= 0 && k[2] >= 0));
    });
    return rows;
  }

  void read_elastic(const Card& card, Section& section) {
    const std::string type = card.word("type");
    const bool isotropic = type.empty() || type.starts_with("iso");
    PropertyRows rows = read_rows(card, isotropic ? 2 : type.starts_with("aniso") ? 21 : 9);
    for (PropertyRow& row : rows) {
      if (type.starts_with("ortho")) row.values = from_orthotropic(row.values);
      if (type.starts_with("eng")) row.values = from_engineering(row.values);
    }
    if (isotropic) {
      require(card, rows,
              "Young's modulus must be positive, and Poisson's ratio between -1 and 0.5",
              [](const auto& v) { return v[0] > 0 && v[1] > -1 && v[1] < 0.5; });
    } else {
      require(card, rows, "these constants give a stiffness that is not positive definite",
              [](const auto& v) { return is_positive_definite(v, 6); });
    }
    section.law = isotropic ? Law::isotropic : Law::anisotropic;
    section.elastic = store(card, rows);
  }

  /// Where each of a law's constants of shear goes among those of physics::Hyperelasticity, and the
  /// number of its constants of volume.
  static std::pair<std::vector<int>, int> layout_of(const Card& card, Law law) {
    const int order = card.has("yeoh") ? 3 : card.count("n", 1);
    if (order < 1 || order > 3) card.fail("N must be 1, 2 or 3");
    if (law == Law::arruda_boyce || card.has("mooney-rivlin")) return {{0, 1}, 1};
    if (card.has("neohooke")) return {{0}, 1};
    std::vector<int> places = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    if (card.has("yeoh") || card.has("reducedpolynomial")) {
      places = {0, 2, 5};
      places.resize(order);
    } else {
      places.resize(law == Law::polynomial ? order * (order + 3) / 2 : 2 * order);
    }
    return {places, order};
  }

  static double initial_shear_modulus(Law law, const std::vector<double>& c) {
    return law == Law::polynomial ? 2 * (c[0] + c[1]) : c[0] + c[2] + c[4];
  }

  static bool is_valid_rubber(Law law, const std::vector<double>& c) {
    bool valid = initial_shear_modulus(law, c) > 0;
    for (int i = 0; i < 3; ++i) {
      valid = valid && (law == Law::polynomial || c[2 * i] == 0 || c[2 * i + 1] != 0) &&
              (law == Law::foam ? c[9 + i] > -1 && c[9 + i] < 0.5 : c[9 + i] >= 0);
    }
    return valid;
  }

  void read_hyperelastic(const Card& card, Section& section) {
    const Law law = card.name() == "hyperfoam" ? Law::foam
                    : card.has("ogden")        ? Law::ogden
                    : card.has("arruda-boyce") ? Law::arruda_boyce
                                               : Law::polynomial;
    const auto [places, n_volume] = layout_of(card, law);
    PropertyRows rows = read_rows(card, places.size() + n_volume);
    for (PropertyRow& row : rows) {
      std::vector<double> all(12);
      for (std::size_t k = 0; k < places.size(); ++k) all[places[k]] = row.values[k];
      for (int i = 0; i < n_volume; ++i) {
        all[9 + i] = row.values[places.size() + i];
        if (law == Law::foam || all[9 + i] != 0) continue;
        all[9 + i] = std::pow(0.1 / initial_shear_modulus(law, all), i + 1);
        model_.notes.push_back(text(model_.deck.describe(row.location), ": D", i + 1,
                                    " is 0, so it is taken as ", all[9 + i],
                                    ", as in CalculiX, for a Poisson's ratio of 0.475"));
      }
      row.values = all;
    }
    require(card, rows, "these constants give no stable material at rest",
            [law](const auto& v) { return is_valid_rubber(law, v); });
    section.law = law;
    section.elastic = store(card, rows);
  }

  /// One curve for each temperature. With `flat`, each keeps its first stress.
  Table read_curves(const Card& card, bool flat) {
    const PropertyRows points = read_rows(card, 2);
    require(card, points, "a stress or a plastic strain is negative",
            [](const auto& v) { return v[0] >= 0 && v[1] >= 0; });
    PropertyRows curves;
    for (auto first = points.begin(); first != points.end();) {
      PropertyRows curve;
      auto next = first;
      for (; next != points.end() && next->temperature == first->temperature; ++next) {
        if (!flat || next == first)
          curve.push_back({{next->values[0]}, next->values[1], next->location});
      }
      const Table table = store(card, curve);
      curves.push_back(
          {{1.0 * table.first, 1.0 * table.rows}, first->temperature, first->location});
      first = next;
    }
    return store(card, curves);
  }

  void add_plasticity(Material& material) {
    const Card* plastic = material.plastic;
    const std::string hardening = plastic != nullptr ? plastic->word("hardening") : "";
    if (material.cyclic != nullptr && hardening != "combined") {
      material.cyclic->fail("*Cyclic Hardening needs *Plastic with HARDENING=COMBINED");
    }
    if (plastic == nullptr) return;
    Section& section = material.section;
    if (section.law != Law::isotropic)
      plastic->fail("*Plastic is supported only with isotropic *Elastic");
    const bool moves = hardening == "kinematic" || hardening == "combined";
    section.isotropic_hardening = material.cyclic != nullptr ? read_curves(*material.cyclic, false)
                                                             : read_curves(*plastic, moves);
    if (moves) section.kinematic_hardening = read_curves(*plastic, false);
  }

  Model& model_;
  std::vector<Material> materials_;
  std::map<std::string, int> numbers_;
};

Frame read_orientation(const Card& card) {
  Frame frame = card.frame(card.word("system").starts_with('c'));
  if (card.lines().size() < 2 || card.real(card.lines()[1], 1) == 0) return frame;
  const DeckLine& line = card.lines()[1];
  const int axis = card.count(line, 0);
  if (frame.kind == Frame::cylindrical || axis < 1 || axis > 3) {
    card.fail(line.location, "only a rectangular system can be turned, about its axis 1, 2 or 3");
  }
  const double angle = card.real(line, 1) * std::numbers::pi / 180;
  for (int d = 0; d < 3; ++d) {
    double &a = frame.axes[axis % 3][d], &b = frame.axes[(axis + 1) % 3][d];
    const double turned = std::cos(angle) * a + std::sin(angle) * b;
    b = std::cos(angle) * b - std::sin(angle) * a;
    a = turned;
  }
  return frame;
}

}  // namespace

std::vector<double> read_sections(Model& model, const Cards& cards) {
  MaterialReader materials(model);
  std::map<std::pair<std::string, std::string>, Frame> orientations;  // by instance and name
  for (const Card& card : cards) {
    materials.read(card);
    if (card.name() != "orientation") continue;
    orientations[{card.keyword().instance, folded(card.value("name"))}] = read_orientation(card);
  }
  std::vector<double> thicknesses;
  model.cell_sections.assign(model.written->types.size(), -1);
  for (const Card& card : cards) {
    if (card.name() != "solidsection") continue;
    const std::vector<Index> cells = card.cells(card.value("elset"), card.location());
    if (cells.empty()) continue;
    auto [section, material] = materials.find(card);
    if (card.has("orientation")) {
      const auto found = orientations.find({card.keyword().instance, card.word("orientation")});
      if (found == orientations.end()) {
        card.fail(
            text("there is no orientation ", shown(card.value("orientation")), "; mend the name"));
      }
      section.frame = found->second;
    }
    for (const Index cell : cells)
      model.cell_sections[cell] = static_cast<int>(model.sections.size());
    model.sections.push_back(section);
    model.section_materials.push_back(material);
    model.orientation_names.push_back(upper_case(card.word("orientation")));
    thicknesses.push_back(card.lines().empty() ? 1 : card.real(card.line(), 0, 1));
    const auto space =
        find_element_type(model.written->type_names[model.written->types[cells[0]]])->space;
    if (thicknesses.back() <= 0 && space != ElementType::solid &&
        space != ElementType::axisymmetric) {
      card.fail(card.line().location, "the thickness must be positive");
    }
  }
  if (model.cell_sections.empty()) {
    throw cementite::InputError(model.deck.files()[0] + ": the deck has no elements");
  }
  if (const auto bare = std::ranges::find(model.cell_sections, -1);
      bare != model.cell_sections.end()) {
    throw cementite::InputError(
        model.deck.describe_element(static_cast<Index>(bare - model.cell_sections.begin())) +
        " has no *Solid Section; give it one, or take it out");
  }
  return thicknesses;
}

}  // namespace deck
