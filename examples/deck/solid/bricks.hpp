#pragma once

// The two bricks of eight nodes that need their whole cell: C3D8R, with a mean strain and hourglass
// control (Flanagan and Belytschko 1981), and C3D8I, with incompatible modes (Taylor, Beresford and
// Wilson 1976). Both are integrated at 2 x 2 x 2 points.

#include "deck/solid/material_points.hpp"

namespace deck {

/// Of a C3D8I, the amplitudes as [component][mode]. Of a C3D8R, [0][0] is its hourglass modulus.
using BrickState = Tensor<3>;

/// The sign of a reference coordinate at a point of the rule, and at a node.
KOKKOS_INLINE_FUNCTION double sign_at_point(int q, int d) { return (q >> d & 1) != 0 ? 1 : -1; }
KOKKOS_INLINE_FUNCTION double sign_at_node(int n, int d) {
  return sign_at_point(n ^ (n >> 1 & 1), d);
}

/// What the value at a point of the rule gives to a trilinear field's value at a node.
KOKKOS_INLINE_FUNCTION double weight_at_node(int n, int q) {
  double weight = 1;
  for (int d = 0; d < 3; ++d)
    weight *= (1 + sqrt(3.0) * sign_at_node(n, d) * sign_at_point(q, d)) / 2;
  return weight;
}

/// The hourglass patterns ηζ, ζξ, ξη and ξηζ at a point of the rule, as signs.
KOKKOS_INLINE_FUNCTION double hourglass_sign(int q, int pattern) {
  const double all = sign_at_point(q, 0) * sign_at_point(q, 1) * sign_at_point(q, 2);
  return pattern == 3 ? all : all * sign_at_point(q, pattern);
}

/// The modes 1 - ξ², 1 - η² and 1 - ζ². They are mapped as at the centre, to pass the patch test.
class IncompatibleModes {
 public:
  template <class Cell>
  KOKKOS_FUNCTION explicit IncompatibleModes(const Cell& cell) {
    Tensor<3> jacobian{};
    for (int n = 1; n < 8; ++n) {
      const Vec<3> corner{sign_at_node(n, 0), sign_at_node(n, 1), sign_at_node(n, 2)};
      jacobian += outer(cell.coordinates(n) - cell.coordinates(0), corner / 8);
    }
    adjugate_ = adjugate(jacobian);
  }

  /// A row for each mode: its gradient at a point, times the point's volume.
  [[nodiscard]] KOKKOS_FUNCTION Tensor<3> weighted_gradients(int q) const {
    Tensor<3> rows = adjugate_;
    for (int m = 0; m < 3; ++m) rows[m] *= -2 / sqrt(3.0) * sign_at_point(q, m);
    return rows;
  }

  /// The inverse of the modes' own stiffness, with rows and columns as [component][mode].
  [[nodiscard]] __attribute__((noinline)) KOKKOS_FUNCTION Tensor<9> compliance(
      const Tensor4<3>* tangents, const double* volumes) const {
    Tensor<9> stiffness{};
    for (int q = 0; q < 8; ++q) {
      const Tensor<3> g = weighted_gradients(q);
      for (int a = 0; a < 9; ++a) {
        const Tensor<3> row =
            dot(stress_of(tangents[q], a / 3, g[a % 3]), transpose(g)) / volumes[q];
        for (int b = 0; b < 9; ++b) stiffness[a][b] += row[b / 3][b % 3];
      }
    }
    return solve(stiffness, identity<9>());
  }

  /// The stress that a function of one component with this gradient causes.
  KOKKOS_FUNCTION static Tensor<3> stress_of(const Tensor4<3>& tangent, int component,
                                             const Vec<3>& g) {
    return g[0] * tangent[component][0] + g[1] * tangent[component][1] +
           g[2] * tangent[component][2];
  }

 private:
  Tensor<3> adjugate_;
};

/// The mean gradients of a brick's shape functions, and the hourglass vectors that are orthogonal
/// to all linear fields.
struct MeanBrick {
  Vec<3> gradients[8] = {};
  double hourglass[8][4] = {};
  double volume = 0;
  double stiffness = 0;  ///< of each pattern, for a modulus of 1

  template <class Cell>
  KOKKOS_FUNCTION explicit MeanBrick(const Cell& cell) {
    for (const auto& qp : cell.quadrature_points()) {
      volume += qp.dV();
      int node = 0;
      for (auto i : cell.test_functions()) {
        if (i.component() == 0) gradients[node++] += qp.dV() * only_row(qp.shape_gradient(i));
      }
    }
    Vec<3> moments[4] = {};
    for (int n = 0; n < 8; ++n) {
      gradients[n] *= 1 / volume;
      stiffness += 0.005 * volume * dot(gradients[n], gradients[n]);
      for (int k = 0; k < 4; ++k) {
        hourglass[n][k] = hourglass_sign(n ^ (n >> 1 & 1), k);
        moments[k] += hourglass[n][k] * (cell.coordinates(n) - cell.coordinates(0));
      }
    }
    for (int k = 0; k < 32; ++k) hourglass[k / 4][k % 4] -= dot(gradients[k / 4], moments[k % 4]);
  }

  [[nodiscard]] KOKKOS_FUNCTION double coupling(int a, int b) const {
    double sum = 0;
    for (int k = 0; k < 4; ++k) sum += hourglass[a][k] * hourglass[b][k];
    return stiffness * sum;
  }
};

struct BrickForces {
  static constexpr bool whole_matrix = true;

  SolidForces solid;
  const BrickState* committed;
  BrickState* stored;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    const PointTemperatures<Vec<3>> smooth(cell, solid.temperatures, solid.rule);
    PointMotion motions[8];
    Vec<3> values[8];
    for (const auto& qp : cell.quadrature_points()) {
      motions[qp.index()] = solid.motion(qp, smooth[qp.index()]);
      values[qp.index()] =
          qp.function_value(solid.material.kinematics.varied ? solid.variation : solid.u);
    }
    if (solid.rule.n_points == 1) {
      Vec<3> forces[8];
      mean_strain_forces(cell.id(), MeanBrick(cell), motions, values, forces);
      for (int i = 0; i < 24; ++i) fe(i) += forces[i / 3][i % 3];
      return;
    }
    Tensor<3> stresses[8];
    relax_modes(cell.id(), IncompatibleModes(cell), motions, stresses);
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions())
        fe(i) += ddot(stresses[qp.index()], qp.shape_gradient(i)) * qp.dV();
    }
  }

 private:
  KOKKOS_FUNCTION void mean_strain_forces(Index cell, const MeanBrick& brick,
                                          const PointMotion* motions, const Vec<3>* values,
                                          Vec<3>* forces) const {
    PointMotion mean{{}, {}, {}, motions[0].temperatures, brick.volume};
    Vec<3> nodal[8] = {};
    for (int q = 0; q < 8; ++q) {
      mean.gradient += motions[q].volume / brick.volume * motions[q].gradient;
      mean.variation += motions[q].volume / brick.volume * motions[q].variation;
      mean.position += motions[q].position / 8;
      for (int n = 0; n < 8; ++n) nodal[n] += weight_at_node(n, q) * values[q];
    }
    const MaterialPoints& material = solid.material;
    const Tensor<3> P = material.respond(cell, 0, mean);
    const Section& section = material.model.section(cell);
    const double modulus =
        section.law == Law::isotropic && section.isotropic_hardening.rows == 0
            ? look_up(material.model, section.elastic, material.temperature(mean))
            : material.stretch_elastically(section, mean, {}).tangent(0, 0)(0, 0);
    stored[cell][0][0] = modulus;
    for (int a = 0; a < 8; ++a) {
      forces[a] = brick.volume * dot(P, brick.gradients[a]);
      for (int b = 0; b < 8; ++b) forces[a] += modulus * brick.coupling(a, b) * nodal[b];
    }
  }

  /// Finds the amplitudes at which the modes bear no force, by Newton's method.
  KOKKOS_FUNCTION void relax_modes(Index cell, const IncompatibleModes& modes,
                                   const PointMotion* motions, Tensor<3>* stresses) const {
    const MaterialPoints& material = solid.material;
    const bool varied = material.kinematics.varied;
    const BrickState base =
        varied && !material.kinematics.geometric ? BrickState{} : committed[cell];
    BrickState change{}, step{};
    double volumes[8], size = 0, first_slope = 0;
    for (int q = 0; q < 8; ++q) volumes[q] = motions[q].volume;
    for (int iteration = 0; iteration < 60; ++iteration) {
      Tensor<3> residual{};
      for (int q = 0; q < 8; ++q) {
        const Tensor<3> g = modes.weighted_gradients(q);
        PointMotion at = motions[q];
        at.gradient += dot(base, g) / volumes[q];
        Tensor<3>& moved = varied ? at.variation : at.gradient;
        moved += dot(change, g) / volumes[q];
        size = max(size, norm(moved));
        stresses[q] = material.respond(cell, q, at);
        residual += dot(stresses[q], transpose(g));
      }
      // Where points yield or unload, a step may overshoot the least energy along its line.
      if (const double slope = ddot(residual, step);
          first_slope < 0 && slope > -0.3 * first_slope) {
        const double share = max(0.1, first_slope / (first_slope - slope));
        change -= (1 - share) * step;
        step *= share;
        first_slope *= share;
        continue;
      }
      const Tensor<9> compliance =
          modes.compliance(material.tangents + material.model.cells[cell].first_point, volumes);
      step = {};
      for (int k = 0; k < 81; ++k)
        step[k / 27][k / 9 % 3] -= compliance[k / 9][k % 9] * residual[k % 9 / 3][k % 3];
      const bool negligible =
          norm(dot(step, modes.weighted_gradients(0))) <= (1e-9 * size + 1e-15) * volumes[0];
      if (negligible) {
        stored[cell] = base + change;
        return;
      }
      first_slope = ddot(residual, step);
      change += step;
    }
    stresses[0][0][0] = not_a_number;
  }
};

/// The whole stiffness of a C3D8R, and for a C3D8I what its modes take from that of SolidTangent.
struct BrickTangent {
  static constexpr bool whole_matrix = true;

  DeviceTable<CellInfo> cells;
  const Tensor4<3>* tangents;
  const BrickState* states;  ///< null for no hourglass control
  bool mean_strain;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    const Tensor4<3>* own = tangents + cells[cell.id()].first_point;
    if (mean_strain)
      return add_mean_strain(MeanBrick(cell), *own, states != nullptr ? states[cell.id()][0][0] : 0,
                             Ke);
    const IncompatibleModes modes(cell);
    Vec<9> couplings[24] = {};
    double volumes[8];
    for (const auto& qp : cell.quadrature_points()) {
      volumes[qp.index()] = qp.dV();
      const Tensor<3> g = transpose(modes.weighted_gradients(qp.index()));
      int dof = 0;
      for (auto i : cell.test_functions()) {
        const Tensor<3> row = dot(IncompatibleModes::stress_of(own[qp.index()], i.component(),
                                                               only_row(qp.shape_gradient(i))),
                                  g);
        for (int b = 0; b < 9; ++b) couplings[dof][b] += row[b / 3][b % 3];
        ++dof;
      }
    }
    const Tensor<9> compliance = modes.compliance(own, volumes);
    for (int i = 0; i < 24; ++i) {
      const Vec<9> relaxed = dot(compliance, couplings[i]);
      for (int j = 0; j < 24; ++j) Ke(i, j) -= dot(relaxed, couplings[j]);
    }
  }

 private:
  template <class Matrix>
  KOKKOS_FUNCTION static void add_mean_strain(const MeanBrick& brick, const Tensor4<3>& tangent,
                                              double modulus, Matrix& Ke) {
    for (int i = 0; i < 24; ++i) {
      const Tensor<3> stress =
          IncompatibleModes::stress_of(tangent, i % 3, brick.volume * brick.gradients[i / 3]);
      for (int j = 0; j < 24; ++j) {
        Ke(i, j) += dot(stress[j % 3], brick.gradients[j / 3]) +
                    (i % 3 == j % 3 ? modulus * brick.coupling(i / 3, j / 3) : 0);
      }
    }
  }
};

}  // namespace deck
