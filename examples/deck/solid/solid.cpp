// The equations of a solid, at small or finite strains.

#include "deck/physics.hpp"
#include "deck/solid/bricks.hpp"
#include "deck/solid/loads.hpp"

namespace deck {
namespace {

/// A step's pressures and body forces.
class DistributedLoads {
 public:
  DistributedLoads(const Part& part, const Dofs<3>& dofs, const Step& step)
      : pressures(part, dofs, step, {Load::pressure}), part_(part), step_(step) {
    if (!has_body_forces()) return;
    // Cells that have the same loads share one sum of them.
    std::vector<int> by_cell(part.cells.size());
    for (const Condition& load : step[Load::body_force]) {
      std::map<int, int> extended;
      for (const Index cell : part.model.body_loads[load.target].cells) {
        if (part.local_cells[cell] < 0) continue;
        int& sum = by_cell[part.local_cells[cell]];
        const auto [entry, fresh] = extended.try_emplace(sum, static_cast<int>(sums_.size()) + 1);
        if (fresh) sums_.emplace_back(sum, &load);
        sum = entry->second;
      }
    }
    body_forces.by_cell = to_device(part.context(), by_cell);
  }

  [[nodiscard]] bool has_body_forces() const { return !step_[Load::body_force].empty(); }

  void set_time(double time) {
    pressures.set_time(time);
    std::vector<Acceleration> values(1);
    for (const auto& [earlier, condition] : sums_) {
      const BodyLoad& load = part_.model.body_loads[condition->target];
      const double size = part_.model.value(step_, *condition, time);
      Acceleration sum = values[earlier];
      for (int d = 0; d < 3; ++d) {
        sum.constant[d] += size * load.constant[d];
        sum.spin[d] += size * Vec<3>{load.spin[d][0], load.spin[d][1], load.spin[d][2]};
      }
      values.push_back(sum);
    }
    body_forces.values = to_device(part_.context(), values);
  }

  LoadedFacets<3> pressures;
  BodyForcesView body_forces;

 private:
  const Part& part_;
  const Step& step_;
  std::vector<std::pair<int, const Condition*>> sums_;  // an earlier sum, and one more load
};

class Solid final : public Physics {
 public:
  Solid(const Part& part, const Dofs<3>& dofs)
      : Physics(part, dofs, Field::displacement),
        part_(part),
        model_(part.model),
        dofs_(dofs),
        cells_(make_assemblers<3>(part, dofs)),
        base_(dofs.map()) {
    for (int k = 0; k < 2; ++k) {
      if (model_.is_plastic()) histories_[k] = allocate<PlasticHistory>("histories", n_points());
      if (has_bricks()) bricks_[k] = allocate<BrickState>("bricks", part.grid.n_cells());
    }
    take_initial_tensors();
  }

  void begin_step(const Step& step, const Vector<double>& u) override {
    const bool preloaded = step.perturbation && (has_state_ || initial_.size() > 0);
    kinematics_.varied = step.is_aside();
    kinematics_.finite = step.is_aside() ? preloaded && was_finite_ : step.nlgeom;
    kinematics_.geometric = step.is_aside() ? preloaded : step.nlgeom;
    // Of the perturbations, CalculiX lets the loads follow the body only as it vibrates.
    loads_follow_ =
        step.is_aside() ? preloaded && step.procedure == Procedure::frequency : step.nlgeom;
    loads_ = std::make_unique<DistributedLoads>(part_, dofs_, step);
    if (step.is_aside()) {
      axpby(preloaded ? 1 : 0, u, 0, base_);
    } else {
      has_state_ = true;
      was_finite_ = step.nlgeom;
    }

    if (!obeys_hooke() || step.procedure == Procedure::buckle) {
      if (tangents_.size() == 0) tangents_ = allocate<Tensor4<3>>("tangents", n_points());
    }
  }

  void set_time(double time, double /*increment*/) override { loads_->set_time(time); }

  void set_temperatures(const std::vector<double>& now) override {
    const std::vector<double>& initial = model_.initial_temperatures;
    std::vector<double> pairs(3 * now.size());
    for (std::size_t node = 0; node < now.size(); ++node) {
      pairs[3 * node] = now[node];
      // In the modes of a body with no preload, the temperature only sets the material's constants.
      const bool inert = kinematics_.varied && !kinematics_.geometric;
      pairs[3 * node + 1] =
          inert || initial.empty() || std::isnan(initial[node]) ? now[node] : initial[node];
    }
    temperatures_ = nodes().scatter(pairs);
    kinematics_.heated = true;
  }

  [[nodiscard]] bool is_linear() const override {
    return kinematics_.varied || !(kinematics_.finite || model_.is_plastic());
  }

  void forces(const Vector<double>& u, Vector<double>& internal,
              Vector<double>& external) override {
    const MaterialPoints material{
        part_.view,           kinematics_,          initial_.size() > 0 ? initial_.data() : nullptr,
        histories_[0].data(), histories_[1].data(), obeys_hooke() ? nullptr : tangents_.data(),
        records().data()};
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      const SolidForces solid{material, part_.rules[k], state(u),
                              kinematics_.varied ? u.view() : View{}, temperatures()};
      if (is_brick(model_.rules[k])) {
        cells_[k].add(BrickForces{solid, bricks_[0].data(), bricks_[1].data()}, internal);
      } else {
        cells_[k].add(solid, internal);
      }
      if (loads_->has_body_forces())
        cells_[k].add(inertia(k, loads_->body_forces, deformation(u), 0), external);
    }
    loads_->pressures.add(FollowerPressure{loads_->pressures.view(), deformation(u)}, external);
  }

  void add_tangent(const Vector<double>& u, CsrMatrix<double>& K) override {
    if (obeys_hooke()) return add_hooke(K);
    add_stored_tangents(K, false);
    if (loads_follow_) add_load_stiffness(*loads_, deformation(u), K);
  }

  void add_mass(const Vector<double>& /*u*/, CsrMatrix<double>& M) override {
    for (std::size_t k = 0; k < cells_.size(); ++k) cells_[k].add(inertia(k, {}, {}, 1), M);
  }

  void add_geometric_stiffness(CsrMatrix<double>& G) override {
    Kokkos::parallel_for(
        "deck::stress_tangents",
        Kokkos::RangePolicy<ExecutionSpace>(part_.context().space(), 0, n_points()),
        StressTangents{records().data(), tangents_.data()});
    add_stored_tangents(G, true);
  }

  void commit(const Vector<double>& /*u*/) override {
    std::swap(histories_[0], histories_[1]);
    std::swap(bricks_[0], bricks_[1]);
  }

  void add_nodal_sums(int column, int end, Vector<double>& sums) const override {
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      cells_[k].add(NodalSums<3>{part_.view.cells, part_.rules[k], records().data(),
                                 Record::width(Field::displacement), column, end},
                    sums);
    }
  }

 private:
  using View = VectorView<const double>;

  template <class T>
  [[nodiscard]] DeviceArray<T> allocate(const std::string& label, GlobalIndex size) const {
    return allocate_array<T>(part_.context(), "deck::" + label, size);
  }

  [[nodiscard]] GlobalIndex n_points() const { return part_.first_points.back(); }

  static bool is_brick(const Rule& rule) {
    return rule.formulation == Formulation::mean_strain ||
           rule.formulation == Formulation::incompatible;
  }
  [[nodiscard]] bool has_bricks() const {
    return std::any_of(model_.rules.begin(), model_.rules.end(), is_brick);
  }

  /// Whether the stock routine gives the stiffness, so that no tangents need to be stored.
  [[nodiscard]] bool obeys_hooke() const {
    for (const Section& section : model_.sections) {
      if (section.law != Law::isotropic || section.elastic.rows > 1) return false;
    }
    return is_linear() && !kinematics_.geometric && !has_bricks();
  }

  [[nodiscard]] View state(const Vector<double>& u) const {
    return (kinematics_.varied ? base_ : u).view();
  }
  /// That of the body on which the loads act. A perturbation has it even after small strains.
  [[nodiscard]] View deformation(const Vector<double>& u) const {
    return kinematics_.geometric ? state(u) : View{};
  }
  [[nodiscard]] View temperatures() const { return temperatures_ ? temperatures_->view() : View{}; }
  [[nodiscard]] Inertia inertia(std::size_t rule, const BodyForcesView& forces, const View& u,
                                double mass) const {
    return {part_.view,     forces, u,
            temperatures(), mass,   model_.rules[rule].formulation == Formulation::mean_strain};
  }

  void add_hooke(CsrMatrix<double>& K) const {
    std::vector<physics::Hooke> by_section, by_cell;
    for (const Section& section : model_.sections) {
      const double* row = &model_.numbers[section.elastic.first];
      by_section.push_back(physics::Hooke::from_young(row[1], row[2]));
    }
    by_cell.reserve(part_.cells.size());
    for (const Index cell : part_.cells) by_cell.push_back(by_section[model_.cell_sections[cell]]);
    const CellData<physics::Hooke> material(part_.grid, by_cell);
    for (const auto& cells : cells_) cells.add(physics::Elasticity<3>{material}, K);
  }

  void add_stored_tangents(CsrMatrix<double>& K, bool of_stress) const {
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      const bool mean_strain = model_.rules[k].formulation == Formulation::mean_strain;
      if (!mean_strain) cells_[k].add(SolidTangent{part_.view.cells, tangents_.data()}, K);
      if (of_stress ? !mean_strain : !is_brick(model_.rules[k])) continue;
      cells_[k].add(BrickTangent{part_.view.cells, tangents_.data(),
                                 of_stress ? nullptr : bricks_[1].data(), mean_strain},
                    K);
    }
  }

  void add_load_stiffness(const DistributedLoads& loads, const View& u,
                          CsrMatrix<double>& K) const {
    // The eigensolvers need a symmetric matrix.
    loads.pressures.add(FollowerPressure{loads.pressures.view(), u, kinematics_.varied ? 0.5 : 0},
                        K);
    const bool spins =
        std::any_of(model_.body_loads.begin(), model_.body_loads.end(),
                    [](const BodyLoad& load) { return load.spin != BodyLoad{}.spin; });
    for (std::size_t k = 0; k < cells_.size() && spins && loads.has_body_forces(); ++k) {
      cells_[k].add(inertia(k, loads.body_forces, u, 0), K);
    }
  }

  void take_initial_tensors() {
    if (model_.initial_tensors.empty()) return;
    initial_ = allocate<double>("initial_tensors", 12 * n_points());
    const Kokkos::View<double*, Kokkos::HostSpace> host("deck::initial_tensors", initial_.size());
    for (const InitialTensor& tensor : model_.initial_tensors) {
      const Index cell = part_.local_cells[tensor.cell];
      if (cell < 0) continue;
      const GlobalIndex first =
          12 * (part_.first_points[cell] + tensor.point) + (tensor.is_strain ? 6 : 0);
      std::copy(tensor.values.begin(), tensor.values.end(), host.data() + first);
    }
    Kokkos::deep_copy(part_.context().space(), initial_, host);
    part_.context().fence();
  }

  const Part& part_;
  const Model& model_;
  Dofs<3> dofs_;
  std::vector<Assembler<Dofs<3>, CustomQuadrature>> cells_;
  Vector<double> base_;                         // the state about which a step is taken aside
  std::optional<Vector<double>> temperatures_;  // x is the present one, and y the initial one
  Kinematics kinematics_;
  bool has_state_ = false;   // whether a step has changed the state
  bool was_finite_ = false;  // in the last such step
  bool loads_follow_ = false;

  std::unique_ptr<DistributedLoads> loads_;
  DeviceArray<double> initial_;
  DeviceArray<Tensor4<3>> tangents_;
  DeviceArray<PlasticHistory> histories_[2];  // committed, and stored
  DeviceArray<BrickState> bricks_[2];
};

}  // namespace

std::unique_ptr<Physics> make_solid(const Part& part) {
  return std::make_unique<Solid>(part, part.make_dofs<3>());
}

}  // namespace deck
