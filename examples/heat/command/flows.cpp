#include "flows.hpp"

namespace heat {

using namespace cementite;

template <class T>
Flows heat_flows(const Options& options, const Problem& problem,
                 const ConstraintHandler& constraints, CsrMatrix<T>& K, const Vector<T>& f,
                 const Vector<T>& u, const std::optional<LastStep<T>>& step) {
  const double theta = step && options.stepping ? options.stepping->theta : 1;
  Vector<T> mean = u;
  if (step) axpby(1 - theta, step->before, theta, mean);

  // What each dof lacks to be in balance, a Dirichlet condition must supply.
  Vector<T> lack = reactions(constraints, K, mean, f);
  if (step) axpby(1, step->stored, 1, lack);

  command::SetTotals flows{"heat_flows", "heat flow"};
  double sources = sum(f);
  for (const Exchange& exchange : problem.exchanges) {
    const Vector<T> areas = nodal_areas(problem, exchange.set, K);
    const double area = sum(areas);
    const double supplied = (exchange.flux + exchange.transfer * exchange.ambient) * area;
    const double flow = supplied - exchange.transfer * dot(areas, mean);
    flows.add(exchange.set, {flow});
    sources -= supplied;
  }
  if constexpr (std::is_same_v<T, double>) {
    for (const Radiator& radiator : problem.radiation.radiators) {
      const auto add_share = [&](double weight, const Vector<double>& state) {
        Vector<double> radiated(u.map());
        add_radiation(problem, radiator, state, K, radiated);
        axpby(weight, radiated, 1, lack);
        flows.add(radiator.set, {-weight * sum(radiated)});
      };
      add_share(theta, u);
      if (step && theta < 1) add_share(1 - theta, step->before);
    }
  }
  const auto supplied = resultants(constraints, lack);
  for (std::size_t k = 0; k < options.fixed.size(); ++k)
    flows.add(options.fixed[k].set, supplied[k]);

  const double stored = step ? sum(step->stored) : 0;
  double total = sources - stored;
  double size = std::abs(sources) + std::abs(stored);
  for (const auto& [set, flow] : flows.rows) {
    total += flow[0];
    size += std::abs(flow[0]);
  }
  const bool balances = !options.common.has_null_space() && (step || !options.stepping);
  return {flows, balances && total != 0 ? 2 * std::abs(total) / size : 0};
}

template Flows heat_flows(const Options&, const Problem&, const ConstraintHandler&,
                          CsrMatrix<float>&, const Vector<float>&, const Vector<float>&,
                          const std::optional<LastStep<float>>&);
template Flows heat_flows(const Options&, const Problem&, const ConstraintHandler&,
                          CsrMatrix<double>&, const Vector<double>&, const Vector<double>&,
                          const std::optional<LastStep<double>>&);

}  // namespace heat
