#include "deck/output/results.hpp"

#include <thread>

namespace deck {
namespace {

int output_threads() {
  const int cores = on_gpu ? static_cast<int>(std::thread::hardware_concurrency())
                           : ExecutionSpace().concurrency();
  return std::clamp(cores, 1, 8);
}

const Equilibrium* source_of(const Variable& variable, const States& states) {
  return variable.field == Field::temperature ||
                 (variable.is_geometric() && states.solid == nullptr)
             ? states.heat
             : states.solid;
}

}  // namespace

Results::Results(const Part& part, const std::string& job, bool paraview)
    : part_(part), model_(part.model) {
  on_first_part([&] {
    for (const char* extension : {".dat", ".frd", ".pvd"})
      protect_mesh_files(model_.deck.files(), job + extension);
    dat_.emplace(model_, job + ".dat", output_threads());
    frd_.emplace(model_, job + ".frd", output_threads());
  });
  if (paraview) series_.emplace(job + ".pvd");
}

void Results::on_first_part(const std::function<void()>& work) const {
  const Communicator& ranks = part_.context().communicator();
  agree_on_errors(ranks, [&] {
    if (ranks.rank() == 0) work();
  });
}

void Results::to_dat(const std::function<void(DatFile&)>& write) {
  on_first_part([&] { write(*dat_); });
}

std::vector<double> Results::at_nodes(const Variable& variable, const States& states) const {
  const Equilibrium* source = source_of(variable, states);
  if (source == nullptr) return variable.key == "nt" ? *states.temperatures : std::vector<double>{};
  if (variable.source == Variable::solution) return source->values();
  return variable.source == Variable::reaction ? source->reactions()
                                               : average(variable, source->physics());
}

// A node gets the mean of what its cells extrapolate to it, and a plane node that of its
// expansions.
std::vector<double> Results::average(const Variable& variable, const Physics& physics) const {
  const std::size_t n = n_components(variable.field), size = variable.size,
                    n_nodes = model_.n_nodes();
  std::vector<double> values(n_nodes * size);
  Vector<double> sums(physics.nodes().dofs().map());
  for (std::size_t first = 0; first < size; first += n) {
    sums.fill(0);
    physics.add_nodal_sums(variable.column + static_cast<int>(first),
                           variable.column + variable.size, sums);
    const std::vector<double> some = physics.nodes().gather(sums);
    for (std::size_t node = 0; node < n_nodes; ++node) {
      for (std::size_t d = 0; d < n && first + d < size; ++d) {
        values[node * size + first + d] =
            some[node * n + d] / std::max(model_.n_cells_around[node], 1);
      }
    }
  }
  std::vector<int> counts(model_.plane ? n_nodes : 0);
  for (std::size_t node = model_.n_deck_nodes(); node < counts.size(); ++node) {
    const std::size_t original = model_.originals[node];
    ++counts[original];
    for (std::size_t d = 0; d < size; ++d) {
      values[original * size + d] +=
          (values[node * size + d] - values[original * size + d]) / counts[original];
    }
  }
  return values;
}

void Results::write(const Moment& moment, const States& states) {
  write_prints(moment, states);
  write_fields(moment, states);
}

void Results::write_prints(const Moment& moment, const States& states) {
  const std::vector<Print>& prints = model_.steps[moment.step - 1].prints;
  if (!prints.empty()) to_dat([&](DatFile& dat) { dat.begin(moment); });
  std::map<const Equilibrium*, std::vector<double>> records;
  for (const Print& print : prints) {
    if (print.variable->is_nodal()) {
      const std::vector<double> values = at_nodes(*print.variable, states);
      if (!values.empty())
        to_dat([&](DatFile& dat) { dat.write_nodes(print, moment.time, values); });
    } else if (const Equilibrium* source = source_of(*print.variable, states)) {
      const int width =
          Record::width(source == states.solid ? Field::displacement : Field::temperature);
      if (!records.contains(source))
        records[source] = part_.gather_records(source->physics().records(), width);
      to_dat([&](DatFile& dat) { dat.write_points(print, moment.time, records[source], width); });
    }
  }
}

void Results::write_fields(const Moment& moment, const States& states) {
  const std::vector<const Variable*>& filed = model_.steps[moment.step - 1].filed;
  if (!filed.empty()) on_first_part([&] { frd_->begin(moment); });
  for (const Variable& variable : variables) {
    const bool wanted = std::count(filed.begin(), filed.end(), &variable) > 0;
    // ParaView always gets the solution, and the stress unless the deck has made its own choice.
    const bool usual = variable.source == Variable::solution ||
                       (variable.key == "s" && filed.empty() && moment.mode == 0);
    if (!wanted && !(usual && series_)) continue;
    const std::vector<double> values = at_nodes(variable, states);
    if (values.empty()) continue;
    if (series_) add_array(variable, moment, values);
    if (wanted) on_first_part([&] { frd_->write(variable, values); });
  }
}

void Results::add_array(const Variable& variable, const Moment& moment,
                        const std::vector<double>& values) {
  constexpr int voigt[] = {0, 1, 2, 5, 4, 3};
  const std::size_t size = variable.size;
  const std::string suffix = moment.mode > 0 ? "_" + std::to_string(moment.mode) : "";
  std::vector<double> own(part_.nodes.size() * size),
      equivalent(variable.key == "s" ? part_.nodes.size() : 0);
  for (std::size_t local = 0; local < part_.nodes.size(); ++local) {
    if (part_.nodes[local] < 0) continue;
    double* c = &own[local * size];
    for (std::size_t d = 0; d < size; ++d) c[d] = values[part_.nodes[local] * size + voigt[d]];
    if (!equivalent.empty())
      equivalent[local] = von_mises(from_voigt(Vec<6>{c[0], c[1], c[2], c[3], c[4], c[5]}));
  }
  if (!frame_) frame_.emplace(part_.grid);
  frame_->add_node_data(std::string(variable.array) + suffix, own, variable.size,
                        size == 6 ? ValueKind::symmetric_tensor : ValueKind::plain);
  if (variable.key == "s") frame_->add_node_data("von_mises" + suffix, equivalent, 1);
}

void Results::end_frame(double time) {
  if (frame_) series_->write_in_background(time, *frame_);
  frame_.reset();
}

void Results::commit() {
  on_first_part([&] {
    dat_->commit();
    frd_->commit();
  });
  if (series_) series_->wait();
}

}  // namespace deck
