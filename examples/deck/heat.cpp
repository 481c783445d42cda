// Heat conduction, with Euler's implicit method in time.

#include "deck/physics.hpp"
#include "deck/routines.hpp"

namespace deck {

KOKKOS_INLINE_FUNCTION double heat_capacity(const ModelView& model, const Section& section,
                                            double temperature) {
  return look_up(model, section.density, temperature) *
         look_up(model, section.specific_heat, temperature);
}

/// The heat that each node gives off by conduction.
struct ConductedHeat {
  ModelView model;
  RuleView rule;
  VectorView<const double> u;
  DeviceTable<double> sources;  ///< [cell], or empty
  double* records;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    constexpr int width = Record::width(Field::temperature);
    const Section& section = model.section(cell.id());
    const PointTemperatures<double> temperatures(
        cell, section.conductivity.rows > 1 ? u : VectorView<const double>{}, rule);
    double* own = records + model.cells[cell.id()].first_point * width;
    for (int k = 0; k < rule.n_points * width; ++k) own[k] = 0;
    for (const auto& qp : cell.quadrature_points()) {
      const Symmetric k = tensor_at(model, section.conductivity, section.frame, qp.position(),
                                    temperatures[qp.index()]);
      const Vec<3> flux = -dot(k, qp.function_gradient(u));
      for (auto i : cell.test_functions()) fe(i) -= dot(flux, qp.shape_gradient(i)) * qp.dV();
      // The one record of a C3D8R is the mean of its eight points.
      double* record = own + qp.index() % rule.n_points * width;
      const double share = rule.n_points == 1 && cell.ndofs() == 8 ? 0.125 : 1;
      record[Record::volume] += qp.dV();
      record[Record::heating] = sources.size() > 0 ? sources[cell.id()] : 0;
      for (int d = 0; d < 3; ++d) {
        record[Record::position + d] += share * qp.position()[d];
        record[Record::flux + d] += share * flux[d];
      }
    }
  }
};

/// The heat that is released in the cells, less the heat that they store.
struct ReleasedHeat {
  ModelView model;
  RuleView rule;
  VectorView<const double> u;
  VectorView<const double> before;
  DeviceTable<double> sources;
  double rate;  ///< 1 / Δt, or 0

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    const Section& section = model.section(cell.id());
    const bool varies = section.density.rows > 1 || section.specific_heat.rows > 1;
    const PointTemperatures<double> temperatures(cell, varies ? u : VectorView<const double>{},
                                                 rule);
    for (const auto& qp : cell.quadrature_points()) {
      const double warming = rate * (qp.function_value(u) - qp.function_value(before));
      const double heat = (sources.size() > 0 ? sources[cell.id()] : 0) -
                          heat_capacity(model, section, temperatures[qp.index()]) * warming;
      for (auto i : cell.test_functions()) fe(i) += heat * qp.shape_value(i) * qp.dV();
    }
  }
};

/// A sum of the matrices of conduction and of capacity. It leaves out the derivatives of the
/// material by the temperature, which keeps it symmetric.
struct HeatMatrix {
  static constexpr bool symmetric = true;

  ModelView model;
  VectorView<const double> u;
  double conduction;
  double storage;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    const Section& section = model.section(cell.id());
    for (const auto& qp : cell.quadrature_points()) {
      const double T = qp.function_value(u);
      const Symmetric k = conduction * qp.dV() *
                          tensor_at(model, section.conductivity, section.frame, qp.position(), T);
      const double c = storage * qp.dV() * heat_capacity(model, section, T);
      for (auto i : cell.test_functions()) {
        const Vec<3> flux = dot(k, Vec<3>(qp.shape_gradient(i)));
        const double stored = c * qp.shape_value(i);
        for (auto j : cell.trial_functions())
          Ke(i, j) += dot(flux, qp.shape_gradient(j)) + stored * qp.shape_value(j);
      }
    }
  }
};

/// The heat that flows in through facets, and the negative of its derivative.
struct SurfaceHeat {
  static constexpr bool symmetric = true;

  FacetValuesView loads;  ///< flux, film, sink, emissivity, ambient
  VectorView<const double> u;
  double absolute_zero;
  double stefan_boltzmann;

  template <class Facet, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Matrix& Ke, Load& fe) const {
    const double* given = loads.on(facet);
    const double film = given[1], factor = given[3] * stefan_boltzmann,
                 outside = given[4] - absolute_zero;
    for (const auto& qp : facet.quadrature_points()) {
      const double T = qp.function_value(u), absolute = T - absolute_zero;
      const double cube = factor * absolute * absolute * abs(absolute);
      const double inflow = given[0] + film * (given[2] - T) +
                            factor * outside * outside * outside * outside - cube * absolute;
      for (auto i : facet.test_functions()) {
        const double v = qp.shape_value(i) * qp.dV();
        fe(i) += inflow * v;
        for (auto j : facet.trial_functions())
          Ke(i, j) += (film + 4 * cube) * v * qp.shape_value(j);
      }
    }
  }
};

namespace {

class Heat final : public Physics {
 public:
  Heat(const Part& part, const Dofs<1>& dofs)
      : Physics(part, dofs, Field::temperature),
        part_(part),
        dofs_(dofs),
        cells_(make_assemblers<1>(part, dofs)),
        before_(dofs.map()) {}

  void begin_step(const Step& step, const Vector<double>& u) override {
    step_ = &step;
    before_ = u;
    facets_.emplace(
        part_, dofs_, step,
        std::vector{Load::flux, Load::film, Load::sink, Load::emissivity, Load::ambient});
  }

  void set_time(double time, double increment) override {
    rate_ = step_->transient ? 1 / increment : 0;
    facets_->set_time(time);
    const auto& heated = (*step_)[Load::body_flux];
    std::vector<double> sources(heated.empty() ? 0 : part_.cells.size());
    for (const Condition& source : heated) {
      const Index cell = part_.local_cells[source.target];
      if (cell >= 0) sources[cell] = part_.model.value(*step_, source, time);
    }
    sources_ = to_device(part_.context(), sources);
  }

  [[nodiscard]] bool is_linear() const override {
    for (const Section& section : part_.model.sections) {
      const bool stores = section.density.rows > 1 || section.specific_heat.rows > 1;
      if (section.conductivity.rows > 1 || (stores && step_->transient)) return false;
    }
    return (*step_)[Load::emissivity].empty();
  }

  void forces(const Vector<double>& u, Vector<double>& internal,
              Vector<double>& external) override {
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      cells_[k].add(ConductedHeat{part_.view, part_.rules[k], u.view(), sources_, records().data()},
                    internal);
      if (rate_ == 0 && (*step_)[Load::body_flux].empty()) continue;
      cells_[k].add(
          ReleasedHeat{part_.view, part_.rules[k], u.view(), before_.view(), sources_, rate_},
          external);
    }
    facets_->add(surface(u), external);
  }

  void add_tangent(const Vector<double>& u, CsrMatrix<double>& K) override {
    const Vector<double>& state = step_->is_aside() ? before_ : u;
    for (const auto& cells : cells_) cells.add(HeatMatrix{part_.view, state.view(), 1, rate_}, K);
    facets_->add(surface(state), K);
  }

  void add_mass(const Vector<double>& /*u*/, CsrMatrix<double>& M) override {
    for (const auto& cells : cells_) cells.add(HeatMatrix{part_.view, before_.view(), 0, 1}, M);
  }

  void commit(const Vector<double>& u) override { before_ = u; }

  void add_nodal_sums(int column, int end, Vector<double>& sums) const override {
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      cells_[k].add(NodalSums<1>{part_.view.cells, part_.rules[k], records().data(),
                                 Record::width(Field::temperature), column, end},
                    sums);
    }
  }

 private:
  [[nodiscard]] SurfaceHeat surface(const Vector<double>& u) const {
    return {facets_->view(), u.view(), part_.model.absolute_zero.value_or(0),
            part_.model.stefan_boltzmann.value_or(0)};
  }

  const Part& part_;
  Dofs<1> dofs_;
  std::vector<Assembler<Dofs<1>, CustomQuadrature>> cells_;
  Vector<double> before_;
  const Step* step_ = nullptr;
  std::optional<LoadedFacets<1>> facets_;
  DeviceTable<double> sources_;
  double rate_ = 0;
};

}  // namespace

std::unique_ptr<Physics> make_heat(const Part& part) {
  return std::make_unique<Heat>(part, part.make_dofs<1>());
}

}  // namespace deck
