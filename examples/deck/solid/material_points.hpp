#pragma once

// The material at an integration point: from a displacement gradient to the first Piola-Kirchhoff
// stress and its derivative. The law is chosen at run time, so that it is compiled once.

#include <limits>

#include "deck/routines.hpp"

namespace deck {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct PlasticHistory {
  physics::PlasticState state;
  Symmetric stress;
  Symmetric strain;
  double work;
};

/// The hardening curves of a Section, at one temperature.
struct HardeningCurve {
  const DeviceTable<double>* numbers;
  Table curves;
  double temperature;
  double otherwise;  ///< the stress if there are no curves

  KOKKOS_FUNCTION physics::Hardening operator()(double kappa) const {
    if (curves.rows == 0) return {otherwise, 0};
    const TableRow row(*numbers, curves, temperature);
    const TableRow cool(
        *numbers, {static_cast<Index>(row.below(0)), static_cast<int>(row.below(1)), 1}, kappa);
    const TableRow warm(
        *numbers, {static_cast<Index>(row.above(0)), static_cast<int>(row.above(1)), 1}, kappa);
    return {row.blend(cool[0], warm[0]), row.blend(cool.slope(0), warm.slope(0))};
  }
};

struct PointMotion {
  Tensor<3> gradient;   ///< of the displacement
  Tensor<3> variation;  ///< of its small change, in a step that is taken aside
  Vec<3> position;
  Vec<3> temperatures;  ///< the present one, and the initial one
  double volume;
};

struct Kinematics {
  bool finite = false;     ///< whether the strain is Green's
  bool geometric = false;  ///< whether the tangent feels the stress and the deformation
  bool varied = false;     ///< whether the results are the first-order change by the variation
  bool heated = false;     ///< whether there are temperatures
};

/// The arrays are by point, and those that a job does not need are null.
struct MaterialPoints {
  ModelView model;
  Kinematics kinematics;
  const double* initial;  ///< a stress, and a strain
  const PlasticHistory* committed;
  PlasticHistory* stored;
  Tensor4<3>* tangents;  ///< [k][L] is the change of the stress by the gradient's entry k, L
  double* records;

  [[nodiscard]] KOKKOS_FUNCTION double temperature(const PointMotion& at) const {
    return kinematics.heated ? at.temperatures[0] : coldest;
  }

  /// Returns the stress, and stores the point's history, tangent and record.
  __attribute__((noinline)) KOKKOS_FUNCTION Tensor<3> respond(Index cell, int q,
                                                              const PointMotion& at) const {
    const Section& section = model.section(cell);
    const GlobalIndex point = model.cells[cell].first_point + q;
    const Symmetric thermal = thermal_strain(section, at);
    Deformation own{identity<3>(), identity<3>(), 1, {}, kinematics.geometric};
    Symmetric total = to_symmetric(at.gradient), mechanical = total - thermal;
    if (kinematics.finite) {
      // The thermal stretch is a factor of the deformation gradient.
      const Tensor<3> stretch = identity<3>() + thermal;
      own.cooling = inverse(stretch);
      own.swelling = det(stretch);
      const Tensor<3> H = dot(at.gradient - thermal, own.cooling);
      own.F += H;
      total = green_strain(at.gradient);
      mechanical = green_strain(H);
    } else if (kinematics.geometric) {
      own.F += at.gradient;
    }
    if (initial != nullptr) mechanical -= read_tensor(initial + 12 * point + 6);
    double kappa = 0;
    own.response = section.isotropic_hardening.rows > 0
                       ? yield(section, at, mechanical, point, kappa)
                       : stretch_elastically(section, at, mechanical);
    if (initial != nullptr) own.response.stress += read_tensor(initial + 12 * point);
    for (int k = 0; k < 9 && tangents != nullptr; ++k) {
      Tensor<3> unit{};
      unit[k / 3][k % 3] = 1;
      tangents[point][k / 3][k % 3] = own.change(unit);
    }

    double* record = records + point * Record::width(Field::displacement);
    Symmetric stress = own.response.stress;
    Tensor<3> nominal = own.swelling * dot(dot(own.F, stress), own.cooling);
    record[Record::energy] = own.response.energy;
    if (kinematics.varied) {
      total = to_symmetric(dot(transpose(own.F), at.variation));
      mechanical = total;
      stress = ddot(own.response.tangent, mechanical);
      nominal = own.change(at.variation);
      record[Record::energy] = ddot(stress, mechanical) / 2;
    } else if (kinematics.finite) {
      stress = to_symmetric(dot(dot(own.F, stress), transpose(own.F))) / det(own.F);
      if (!(det(own.F) > 0)) nominal[0][0] = not_a_number;
    }
    record[Record::volume] = at.volume;
    record[Record::kappa] = kappa;
    for (int d = 0; d < 3; ++d) record[Record::position + d] = at.position[d];
    write_tensor(stress, record + Record::stress);
    write_tensor(total, record + Record::strain);
    write_tensor(mechanical, record + Record::mechanical_strain);
    return nominal;
  }

  /// The response with no plastic flow.
  [[nodiscard]] __attribute__((noinline)) KOKKOS_FUNCTION physics::StressResponse
  stretch_elastically(const Section& section, const PointMotion& at,
                      const Symmetric& strain) const {
    const TableRow row(model.numbers, section.elastic, temperature(at));
    physics::StressResponse response{};
    if (section.law == Law::isotropic) {
      const LameParameters lame = lame_parameters(row[0], row[1]);
      response.tangent = isotropic_elasticity<3>(lame.lambda, lame.mu);
    } else if (section.law == Law::anisotropic) {
      const Vec<6, Symmetric> basis = tensor_basis(section.frame, at.position);
      for (int a = 0; a < 6; ++a) {
        Symmetric column{};
        for (int b = 0; b < 6; ++b)
          column += row[a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b] * basis[b];
        response.tangent += outer(basis[a], column);
      }
    } else {
      const int form = static_cast<int>(section.law) - static_cast<int>(Law::polynomial);
      physics::Hyperelasticity rubber{
          static_cast<physics::Hyperelasticity::Form>(form), {}, {row[9], row[10], row[11]}};
      for (int k = 0; k < 9; ++k) rubber.shear[k] = row[k];
      response = rubber.respond(kinematics.finite ? strain : Symmetric{});
      if (kinematics.finite) return response;
    }
    response.stress = ddot(response.tangent, strain);
    response.energy = ddot(response.stress, strain) / 2;
    return response;
  }

 private:
  struct Deformation {
    Tensor<3> F;        // without the thermal stretch
    Tensor<3> cooling;  // the inverse of that stretch
    double swelling;    // its determinant
    physics::StressResponse response;
    bool geometric;

    /// The change of the nominal stress for a change of the displacement gradient.
    [[nodiscard]] KOKKOS_FUNCTION Tensor<3> change(const Tensor<3>& gradient) const {
      if (!geometric) return to_full(ddot(response.tangent, to_symmetric(gradient)));
      const Tensor<3> dF = dot(gradient, cooling);
      const Symmetric dS = ddot(response.tangent, to_symmetric(dot(transpose(F), dF)));
      return swelling * dot(dot(F, dS) + dot(dF, response.stress), cooling);
    }
  };

  KOKKOS_FUNCTION static Symmetric green_strain(const Tensor<3>& H) {
    return to_symmetric(H + 0.5 * dot(transpose(H), H));
  }

  [[nodiscard]] KOKKOS_FUNCTION Symmetric thermal_strain(const Section& section,
                                                         const PointMotion& at) const {
    Symmetric strain{};
    for (int k = 0; k < 2 && kinematics.heated && section.expansion.rows > 0; ++k) {
      const double T = at.temperatures[k];
      strain += (1 - 2 * k) * (T - section.expansion_zero) *
                tensor_at(model, section.expansion, section.frame, at.position, T);
    }
    return strain;
  }

  __attribute__((noinline)) KOKKOS_FUNCTION physics::StressResponse yield(const Section& section,
                                                                          const PointMotion& at,
                                                                          const Symmetric& strain,
                                                                          GlobalIndex point,
                                                                          double& kappa) const {
    const double T = temperature(at);
    const TableRow row(model.numbers, section.elastic, T);
    const LameParameters lame = lame_parameters(row[0], row[1]);
    // A small change about a state is elastic.
    const physics::HardeningPlasticity<HardeningCurve> law{
        lame.lambda,
        lame.mu,
        {&model.numbers, kinematics.varied ? Table{} : section.isotropic_hardening, T, 1e300},
        {&model.numbers, section.kinematic_hardening, T, 0}};
    const PlasticHistory old = committed[point];
    physics::PlasticState state = old.state;
    physics::StressResponse response = kinematics.finite ? law.at_finite_strain(strain, state)
                                                         : law.at_small_strain(strain, state);
    // The energy is the work that the stress has done, by the trapezoidal rule.
    response.energy = old.work + ddot(old.stress + response.stress, strain - old.strain) / 2;
    stored[point] = {state, response.stress, strain, response.energy};
    kappa = state.kappa;
    return response;
  }
};

/// The routine for the forces of the plain and the reduced elements.
struct SolidForces {
  MaterialPoints material;
  RuleView rule;
  VectorView<const double> u;
  VectorView<const double> variation;     ///< or null
  VectorView<const double> temperatures;  ///< or null

  template <class Point>
  [[nodiscard]] KOKKOS_FUNCTION PointMotion motion(const Point& qp,
                                                   const Vec<3>& temperature) const {
    return {qp.function_gradient(u),
            material.kinematics.varied ? qp.function_gradient(variation) : Tensor<3>{},
            qp.position(), temperature, qp.dV()};
  }

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    const PointTemperatures<Vec<3>> smooth(cell, temperatures, rule);
    for (const auto& qp : cell.quadrature_points()) {
      const Tensor<3> P =
          qp.dV() * material.respond(cell.id(), qp.index(), motion(qp, smooth[qp.index()]));
      for (auto i : cell.test_functions()) fe(i) += ddot(P, qp.shape_gradient(i));
    }
  }
};

/// The gradient of the one component in which a vector's shape function is not 0.
KOKKOS_INLINE_FUNCTION Vec<3> only_row(const Tensor<3>& gradient) {
  return gradient[0] + gradient[1] + gradient[2];
}

/// The routine for the stiffness from the stored tangents.
struct SolidTangent {
  DeviceTable<CellInfo> cells;
  const Tensor4<3>* tangents;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    const Tensor4<3>* own = tangents + cells[cell.id()].first_point;
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const Vec<3> g = qp.dV() * only_row(qp.shape_gradient(i));
        const auto& A = own[qp.index()][i.component()];
        const Tensor<3> change = g[0] * A[0] + g[1] * A[1] + g[2] * A[2];
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(change, qp.shape_gradient(j));
      }
    }
  }
};

/// Fills the tangents with those of the geometric stiffness of the recorded stresses.
struct StressTangents {
  const double* records;
  Tensor4<3>* tangents;

  KOKKOS_FUNCTION void operator()(GlobalIndex point) const {
    const Tensor<3> stress =
        to_full(read_tensor(records + point * Record::width(Field::displacement) + Record::stress));
    tangents[point] = {};
    for (int k = 0; k < 9; ++k) tangents[point][k / 3][k % 3][k / 3] = stress[k % 3];
  }
};

}  // namespace deck
