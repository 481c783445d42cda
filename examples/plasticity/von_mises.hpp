#pragma once

#include <cementite/core/mechanics.hpp>

// Small-strain von Mises plasticity with linear isotropic hardening, by radial return.
struct VonMises {
  using Symmetric = cementite::SymmetricTensor<3>;

  struct State {
    Symmetric plastic_strain;
    double kappa;  // the accumulated plastic strain
    Symmetric stress;
  };

  struct Update {
    State state;
    cementite::SymmetricTensor4<3> tangent;  // of the new stress, by the strain
  };

  double lambda;
  double mu;
  double yield_stress;
  double hardening;

  [[nodiscard]] KOKKOS_FUNCTION Update update(const Symmetric& strain, State state) const {
    using namespace cementite;
    const auto elasticity = isotropic_elasticity<3>(lambda, mu);
    state.stress = ddot(elasticity, strain - state.plastic_strain);
    const double trial = von_mises(state.stress);
    const double step = (trial - yield_stress - hardening * state.kappa) / (3 * mu + hardening);
    if (step <= 0) return {state, elasticity};

    const Symmetric flow = 1.5 / trial * deviator(state.stress);
    state.kappa += step;
    state.plastic_strain += step * flow;
    state.stress -= 2 * mu * step * flow;

    const double shrink = 3 * mu * step / trial;  // the share of the deviator that is lost
    const double along_flow = 4 * mu * (mu / (3 * mu + hardening) - shrink / 3);
    return {state, isotropic_elasticity<3>(lambda + 2 * mu * shrink / 3, mu * (1 - shrink)) -
                       along_flow * outer(flow, flow)};
  }
};
