#pragma once

// Gaussian elimination of linear equations between dofs. This header needs no Kokkos.
//
// A *virtual* dof belongs to a node that is in no cell, such as the reference node of a rigid body.
// The matrix has no row for it, so it is eliminated first, and ends as a combination of real dofs.

#include <vector>

#include "deck/model.hpp"

namespace deck {

/// u[dof] = Σ weight u[master] + constant.
struct Dependence {
  Index dof = 0;
  std::vector<Term> masters = {};
  double constant = 0;
};

class Elimination {
 public:
  Elimination(const Model& model, Field field);

  /// Adds Σ weight u[dof] = value. It is an InputError if that contradicts earlier equations by
  /// more than `slack`.
  void add(const std::vector<Term>& terms, double value, cementite::DeckLocation location,
           double slack);

  /// Returns each dependent dof once, with only free masters.
  std::vector<Dependence> finish();

  [[nodiscard]] bool is_virtual(Index dof) const {
    return model_.n_cells_around[dof / n_components_] == 0;
  }

 private:
  struct Postponed {
    std::vector<Term> terms;
    double value;
    cementite::DeckLocation location;
    double slack;
  };

  void eliminate(const Postponed& equation, bool may_postpone);
  std::vector<Term> substitute(const std::vector<Term>& terms, double& constant);
  [[nodiscard]] double strength(const Term& term) const;

  const Model& model_;
  int n_components_;
  std::vector<Dependence> rows_;  // the masters of a row were free when it was added
  std::vector<Index> row_of_;     // [dof], or -1
  std::vector<Postponed> postponed_;
};

}  // namespace deck
