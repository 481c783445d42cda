#pragma once

// The heat that flows into the body through each set that has a boundary condition.

#include "command/report.hpp"
#include "kernels.hpp"

namespace heat {

template <class T>
struct LastStep {
  cementite::Vector<T> before;  ///< the temperature at its start
  cementite::Vector<T> stored;  ///< M du/dt
};

struct Flows {
  command::SetTotals by_set;

  /// What the flows, the sources and the storage lack to add up to zero, relative to their sizes.
  double imbalance;
};

/// With a `step`, they are its means, weighted as the theta method does. f is as it was
/// assembled, and K may be constrained. K's values are lost.
template <class T>
Flows heat_flows(const Options& options, const Problem& problem,
                 const cementite::ConstraintHandler& constraints, cementite::CsrMatrix<T>& K,
                 const cementite::Vector<T>& f, const cementite::Vector<T>& u,
                 const std::optional<LastStep<T>>& step);

}  // namespace heat
