#include "cementite/core/error.hpp"
#include "cementite/core/version.hpp"
#include "deck/output/files.hpp"
#include "deck/output/text_table.hpp"

namespace deck {
namespace {

using cementite::Shape;

/// The format's number of an element type, and our node at each of its places.
std::pair<int, std::span<const int>> frd_type(cementite::CellKind kind) {
  static constexpr int same[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  static constexpr int brick[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,
                                  10, 11, 16, 17, 18, 19, 12, 13, 14, 15};
  static constexpr int wedge[] = {0, 1, 2, 3, 4, 5, 6, 9, 7, 8, 10, 11, 12, 14, 13};
  const int quadratic = kind.geometry == cementite::CellGeometry::linear ? 0 : 1;
  const auto size = static_cast<std::size_t>(n_nodes(kind));
  switch (kind.shape) {
    case Shape::hexahedron:
      return {1 + 3 * quadratic, {brick, size}};
    case Shape::wedge:
      return {2 + 3 * quadratic, {wedge, size}};
    case Shape::tetrahedron:
      return {3 + 3 * quadratic, {same, size}};
    case Shape::triangle:
      return {7 + quadratic, {same, size}};
    default:
      return {9 + quadratic, {same, size}};
  }
}

std::string count_line(std::string_view key, std::size_t count) {
  std::string out(key);
  put_integer(out, static_cast<GlobalIndex>(count), 30);
  put_right(out, "1\n", 39);
  return out;
}

/// The lines of *Heading as user records, where PrePoMax looks for its system of units.
std::string title_records(const cementite::Deck& deck) {
  std::string out;
  for (const cementite::DeckKeyword& keyword : deck.keywords()) {
    if (keyword.name != "heading") continue;
    for (const cementite::DeckLine& line : keyword.lines) {
      std::string record = "    1U" + line.fields[0];
      for (std::size_t k = 1; k < line.fields.size(); ++k) record += ", " + line.fields[k];
      std::ranges::replace_if(
          record, [](char c) { return c < ' ' || c > '~'; }, '?');
      record.resize(72, ' ');
      out += record + '\n';
    }
  }
  return out;
}

void put_component(std::string& out, const std::string& name, int kind, int row, int column) {
  put_left(out, " -5  " + name, 13);
  for (const int number : {1, kind, row, column}) put_integer(out, number, 5);
}

std::string components_of(const Variable& variable) {
  const std::string prefix(variable.prefix);
  std::string out;
  put_left(out, " -4  " + std::string(variable.block), 13);
  put_integer(out, variable.size == 3 ? 4 : variable.size, 5);
  out += "    1\n";
  for (int k = 0; k < variable.size; ++k) {
    const int row = k % 3, column = k < 3 ? k : (k + 1) % 3;
    if (variable.size == 1) put_component(out, prefix, 1, 0, 0);
    if (variable.size == 3) put_component(out, prefix + std::to_string(k + 1), 2, k + 1, 0);
    if (variable.size == 6)
      put_component(out, prefix + "XYZ"[row] + "XYZ"[column], 4, row + 1, column + 1);
    out += '\n';
  }
  if (variable.size == 3) out += " -5  ALL         1    2    0    0    1ALL\n";
  return out;
}

}  // namespace

FrdFile::FrdFile(const Model& model, const std::filesystem::path& path, int threads)
    : model_(model), file_(path), threads_(threads) {
  for (const auto* numbers : {&model.written->node_numbers, &model.written->element_numbers}) {
    if (std::ranges::max(*numbers) <= 9'999'999'999) continue;
    throw cementite::InputError(
        "the results have room for node and element numbers of ten digits; renumber the mesh");
  }
  mesh_ = std::async(threads > 1 ? std::launch::async : std::launch::deferred,
                     [this] { write_mesh(); });
}

void FrdFile::write_mesh() {
  const cementite::DeckMesh& mesh = *model_.written;
  std::vector<bool> used(mesh.node_numbers.size());
  for (const Index node : mesh.nodes) used[node] = true;
  for (Index node = 0; node < model_.n_deck_nodes(); ++node) {
    if (used[node]) nodes_.push_back(node);
  }
  const auto number = [&](Index node) { return mesh.node_numbers[node]; };
  if (!std::ranges::is_sorted(nodes_, {}, number)) std::ranges::sort(nodes_, {}, number);

  std::string head = "    1C\n" + title_records(model_.deck);
  put_left(head, "    1UPGM               Cementite " + std::string(cementite::library_version()),
           72);
  for (std::size_t k = 0; k < model_.material_names.size(); ++k) {
    head += "\n    1UMAT";
    put_integer(head, static_cast<GlobalIndex>(k) + 1, 5);
    put_left(head, model_.material_names[k], 58);
  }
  file_.write(head + '\n' + count_line("    2C", nodes_.size()));
  // The job needs the other threads meanwhile.
  write_rows(file_, nodes_.size(), 1, [&](std::string& out, std::size_t row) {
    put_integer(out.append(" -1"), number(nodes_[row]), 10);
    for (const double x : triple_at(mesh.coordinates, nodes_[row])) put_real(out, x, 5, 12);
    out += '\n';
  });
  file_.write(" -3\n" + count_line("    3C", mesh.kinds.size()));
  write_rows(file_, mesh.kinds.size(), 1, [&](std::string& out, std::size_t element) {
    const auto [type, order] = frd_type(mesh.kinds[element]);
    put_integer(out.append(" -1"), mesh.element_numbers[element], 10);
    for (const int entry : {type, 0, model_.section_materials[model_.cell_sections[element]] + 1})
      put_integer(out, entry, 5);
    for (std::size_t k = 0; k < order.size(); ++k) {
      if (k % 10 == 0) out += "\n -2";
      put_integer(out, number(mesh.nodes[mesh.first_nodes[element] + order[k]]), 10);
    }
    out += '\n';
  });
  file_.write(" -3\n");
}

void FrdFile::wait() {
  if (mesh_.valid()) mesh_.get();
}

void FrdFile::begin(const Moment& moment) {
  moment_ = moment;
  ++n_moments_;
}

std::string FrdFile::heading() const {
  const Step& step = model_.steps[moment_.step - 1];
  const bool buckles = step.procedure == Procedure::buckle, vibrates = moment_.mode > 0 && !buckles;
  std::string out = "    1PSTEP";
  put_integer(out, n_blocks_, 26);
  put_integer(out, moment_.increment, 12);
  put_integer(out, buckles ? 1 : moment_.step, 12);  // as CalculiX numbers any buckling step
  out += "          \n";
  if (vibrates) {
    const std::string rest = std::string(34, ' ') + '\n';
    out += "    1PGM                1.000000E+00" + rest + "    1PGK";
    put_real(out, moment_.eigenvalue, 6, 28);
    out += rest + "    1PHID                         -1" + rest +
           "    1PSUBC                         0" + rest + "    1PMODE";
    put_integer(out, moment_.mode, 26);
    out += rest;
  }
  const double value = vibrates  ? frequency_of(moment_.eigenvalue)
                       : buckles ? moment_.eigenvalue
                                 : moment_.time;
  put_integer(out.append("  100CL"), (100 + n_moments_) % 100000, 5);
  if (value >= 1 && value < 1e9) {
    char digits[32];
    out.append(" ").append(
        digits,
        std::min(digits + 11,
                 std::to_chars(digits, digits + 32, value, std::chars_format::fixed, 9).ptr));
  } else {
    put_real(out, value, 5, 12);
  }
  put_integer(out, std::ssize(nodes_), 12);
  put_integer(out, vibrates ? 2 : buckles ? 4 : step.transient ? 1 : 0, 22);
  put_integer(out, n_moments_ % 100000, 5);
  return out + (vibrates ? "MODAL     " : "          ") + " 1\n";
}

void FrdFile::write(const Variable& variable, const std::vector<double>& values) {
  wait();
  ++n_blocks_;
  file_.write(heading() + components_of(variable));
  // CalculiX writes the forces for the whole circumference, but the heat flows for its sector.
  const double scale = variable.key == "rf" ? model_.sectors : 1;
  write_rows(file_, nodes_.size(), threads_, [&](std::string& out, std::size_t row) {
    constexpr int order[] = {0, 1, 2, 3, 5, 4};
    const std::size_t node = nodes_[row];
    put_integer(out.append(" -1"), model_.written->node_numbers[node], 10);
    for (int k = 0; k < variable.size; ++k)
      put_real(out, scale * values[node * variable.size + order[k]], 5, 12);
    out += '\n';
  });
  file_.write(" -3\n");
}

void FrdFile::commit() {
  wait();
  file_.write(" 9999\n");
  file_.commit();
}

}  // namespace deck
