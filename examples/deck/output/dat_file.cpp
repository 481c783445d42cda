#include <numbers>

#include "deck/output/files.hpp"
#include "deck/output/text_table.hpp"

namespace deck {
namespace {

constexpr std::string_view motions =
    "   X-COMPONENT     Y-COMPONENT     Z-COMPONENT     X-ROTATION      Y-ROTATION      "
    "Z-ROTATION\n\n";

void put_entries(std::string& out, const double* values, int count) {
  for (int k = 0; k < count; ++k) put_real(out, values[k], 6, 14);
}

void put_row(std::string& out, std::string_view label, std::span<const double> values) {
  put_right(out, label, 7);
  for (const double value : values) put_fraction(out, value, 16);
  out += '\n';
}

/// Turns a vector, or a symmetric tensor in the order 11, 22, 33, 12, 13, 23, into these axes.
void turn(const double (&axes)[3][3], double* values, int count) {
  constexpr int place[3][3] = {{0, 3, 4}, {3, 1, 5}, {4, 5, 2}};
  double turned[6] = {};
  for (int k = 0; k < 9; ++k) {
    const int a = k / 3, b = k % 3;
    if (count == 3) turned[a] += axes[a][b] * values[b];
    for (int m = 0; m < 9 && count == 6 && a <= b; ++m) {
      turned[place[a][b]] += axes[a][m / 3] * axes[b][m % 3] * values[place[m / 3][m % 3]];
    }
  }
  std::copy_n(turned, count, values);
}

}  // namespace

double frequency_of(double eigenvalue) {
  return std::sqrt(std::max(eigenvalue, 0.0)) / (2 * std::numbers::pi);
}

DatFile::DatFile(const Model& model, const std::filesystem::path& path, int threads)
    : model_(model), file_(path), threads_(threads), first_points_{0} {
  for (Index cell = 0; cell < model.n_cells(); ++cell) {
    first_points_.push_back(first_points_.back() + model.rule(cell).n_points);
  }
}

void DatFile::begin_step(int number) {
  std::string out = "\n                        S T E P";
  put_integer(out, number, 8);
  file_.write(out + "\n\n");
}

void DatFile::begin(const Moment& moment) {
  std::string out = moment.mode > 0 ? "\n                    E I G E N V A L U E    N U M B E R"
                                    : "\n                                INCREMENT";
  put_integer(out, moment.mode > 0 ? moment.mode : moment.increment, 6);
  file_.write(out + "\n\n");
}

void DatFile::write_heading(std::string_view heading, const Print& print, double time) {
  std::string out = "\n " + std::string(heading) + "for set " + print.set + " and time";
  put_fraction(out, time, 15);
  file_.write(out + "\n\n");
}

void DatFile::write_total(const Print& print, double time, const std::vector<double>& sums) {
  if (!print.totals) return;
  write_heading(print.variable->total, print, time);
  std::string out(6, ' ');
  put_entries(out, sums.data(), print.variable->size);
  file_.write(out + '\n');
}

void DatFile::write_nodes(const Print& print, double time, const std::vector<double>& values) {
  const std::vector<GlobalIndex>& nodes = *print.members;
  const int size = print.variable->size;
  if (print.entries) write_heading(print.variable->heading, print, time);
  write_rows(
      file_, print.entries ? nodes.size() : 0, threads_, [&](std::string& out, std::size_t row) {
        const bool defined = nodes[row] >= 0;
        const auto node = static_cast<Index>(defined ? nodes[row] : 0);
        double own[3] = {};
        if (defined) std::copy_n(&values[node * size], size, own);
        const bool local = defined && size == 3 && !print.global && model_.is_transformed(node);
        for (int d = 0; d < 3 && local; ++d)
          own[d] = dot(model_.axes(node)[d], triple_at(values, node));
        put_integer(out, defined ? model_.written->node_numbers[node] : -1 - nodes[row], 10);
        put_entries(out, own, size);
        out += local ? " L\n" : "\n";
      });
  std::vector<double> sums(size);
  for (const GlobalIndex node : nodes) {
    for (int d = 0; d < size && node >= 0; ++d) sums[d] += values[node * size + d];
  }
  write_total(print, time, sums);
}

void DatFile::put_point(std::string& out, const Print& print, Index cell,
                        const double* record) const {
  const Variable& variable = *print.variable;
  const int section = model_.cell_sections[cell];
  const Frame& frame = model_.sections[section].frame;
  const bool local = !print.global && frame.kind != Frame::global && variable.size > 1 &&
                     variable.column != Record::position;
  double values[6];
  std::copy_n(record + variable.column, variable.size, values);
  if (local) {
    double axes[3][3];
    frame.axes_at(record + Record::position, axes);
    turn(axes, values, variable.size);
  }
  put_entries(out, values, variable.size);
  if (local) put_left(out, " " + model_.orientation_names[section], 21);
  out += '\n';
}

void DatFile::write_points(const Print& print, double time, const std::vector<double>& records,
                           int width) {
  if (print.variable->source == Variable::integral)
    return write_integrals(print, time, records, width);
  write_heading(print.variable->heading, print, time);
  write_rows(file_, print.members->size(), threads_, [&](std::string& out, std::size_t row) {
    const auto cell = static_cast<Index>((*print.members)[row]);
    for (int q = 0; q < model_.rule(cell).n_points; ++q) {
      put_integer(out, model_.written->element_numbers[cell], 10);
      put_integer(out, q + 1, 4);
      put_point(out, print, cell, &records[(first_points_[cell] + q) * width]);
    }
  });
}

void DatFile::write_integrals(const Print& print, double time, const std::vector<double>& records,
                              int width) {
  const int column = print.variable->column;
  std::string out;
  double total = 0;
  for (const GlobalIndex cell : *print.members) {
    double sum = 0;
    for (GlobalIndex point = first_points_[cell]; point < first_points_[cell + 1]; ++point) {
      const double* record = &records[point * width];
      sum += record[Record::volume] * (column == Record::volume ? 1 : record[column]);
    }
    total += sum;
    put_integer(out, model_.written->element_numbers[cell], 10);
    put_entries(out, &sum, 1);
    out += '\n';
  }
  if (print.entries) {
    write_heading(print.variable->heading, print, time);
    file_.write(out);
  }
  write_total(print, time, {total});
}

void DatFile::write_frequencies(const std::vector<double>& eigenvalues, int first) {
  std::string out =
      "\n     E I G E N V A L U E   O U T P U T\n\n"
      " MODE NO    EIGENVALUE                       FREQUENCY   \n"
      "                                     REAL PART            IMAGINARY PART\n"
      "                           (RAD/TIME)      (CYCLES/TIME     (RAD/TIME)\n\n";
  for (const double value : eigenvalues) {
    put_row(out, std::to_string(first++),
            std::array{value, std::sqrt(std::max(value, 0.0)), frequency_of(value),
                       std::sqrt(std::max(-value, 0.0))});
  }
  file_.write(out);
}

void DatFile::write_participation(const std::vector<RigidMotions>& factors,
                                  const RigidMotions& masses) {
  std::string out = "\n     P A R T I C I P A T I O N   F A C T O R S\n\nMODE NO.";
  std::string effective = "\n     E F F E C T I V E   M O D A L   M A S S\n\nMODE NO.";
  out += motions;
  effective += motions;
  RigidMotions sums = {}, fractions = {};
  int mode = 1;
  for (RigidMotions row : factors) {
    put_row(out, std::to_string(mode), row);
    for (int k = 0; k < 6; ++k) {
      row[k] *= row[k];
      sums[k] += row[k];
      fractions[k] = masses[k] > 0 ? sums[k] / masses[k] : 0;
    }
    put_row(effective, std::to_string(mode++), row);
  }
  out += effective;
  put_row(out, "TOTAL  ", sums);
  out.append("\n     T O T A L   E F F E C T I V E   M A S S\n\n        ").append(motions);
  put_row(out, "", masses);
  out.append("\n\n     F R A C T I O N   O F   T O T A L S\n\n        ").append(motions);
  put_row(out, "", fractions);
  file_.write(out + '\n');
}

void DatFile::write_buckling_factors(const std::vector<double>& factors) {
  std::string out =
      "\n     B U C K L I N G   F A C T O R   O U T P U T\n\n"
      " MODE NO       BUCKLING\n                FACTOR\n\n";
  for (std::size_t k = 0; k < factors.size(); ++k)
    put_row(out, std::to_string(k + 1), {&factors[k], 1});
  file_.write(out);
}

}  // namespace deck
