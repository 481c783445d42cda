#include "deck/elimination.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace deck {

Elimination::Elimination(const Model& model, Field field)
    : model_(model),
      n_components_(n_components(field)),
      row_of_(static_cast<std::size_t>(model.n_nodes()) * n_components_, -1) {}

// The weight of a rotation is a length, so it is measured against the size of what turns.
double Elimination::strength(const Term& term) const {
  if (n_components_ == 1 || !is_virtual(term.dof)) return std::abs(term.weight);
  const auto arm = model_.lever_arms.find(term.dof / 3);
  return std::abs(term.weight) / (arm == model_.lever_arms.end() ? 1 : arm->second);
}

std::vector<Term> Elimination::substitute(const std::vector<Term>& terms, double& constant) {
  std::vector<Term> free;
  std::map<Index, double> dependent;  // by row; a row refers only to later ones
  double largest = 0;
  const auto take = [&](const Term& term) {
    largest = std::max(largest, strength(term));
    if (row_of_[term.dof] < 0) return free.push_back(term);
    dependent[row_of_[term.dof]] += term.weight;
  };
  std::ranges::for_each(terms, take);
  while (!dependent.empty()) {
    const auto [row, factor] = *dependent.begin();
    dependent.erase(dependent.begin());
    constant += factor * rows_[row].constant;
    for (const Term& master : rows_[row].masters) take({master.dof, factor * master.weight});
  }
  std::ranges::stable_sort(free, {}, &Term::dof);
  for (std::size_t k = 1; k < free.size(); ++k) {
    if (free[k].dof == free[k - 1].dof) free[k].weight += std::exchange(free[k - 1].weight, 0);
  }
  std::erase_if(free, [&](const Term& term) { return strength(term) <= 1e-11 * largest; });
  return free;
}

void Elimination::add(const std::vector<Term>& terms, double value,
                      cementite::DeckLocation location, double slack) {
  if (terms.size() == 1 && row_of_[terms[0].dof] < 0 && terms[0].weight != 0) {
    row_of_[terms[0].dof] = static_cast<Index>(rows_.size());
    rows_.push_back({terms[0].dof, {}, value / terms[0].weight});
  } else {
    eliminate({terms, value, location, slack}, true);
  }
}

void Elimination::eliminate(const Postponed& equation, bool may_postpone) {
  double known = 0;
  std::vector<Term> terms = substitute(equation.terms, known);
  if (terms.empty()) {
    if (std::abs(equation.value - known) <= equation.slack + 1e-6 * std::abs(known)) return;
    model_.deck.fail(
        equation.location,
        "this constraint contradicts the boundary conditions or the other constraints");
  }
  const auto by_strength = [&](const Term& term) { return strength(term); };
  const double largest = strength(std::ranges::max(terms, {}, by_strength));
  auto pivot = std::ranges::max_element(
      terms, {}, [&](const Term& term) { return std::pair(is_virtual(term.dof), strength(term)); });
  if (is_virtual(pivot->dof)) {
    // A weak pivot would express a rotation by two nodes that are close together.
    if (may_postpone && strength(*pivot) < 0.1 * largest) return postponed_.push_back(equation);
  } else if (const auto meant = std::ranges::find(terms, equation.terms[0].dof, &Term::dof);
             meant != terms.end() && strength(*meant) >= 0.01 * largest) {
    pivot = meant;
  }
  const Term dependent = *pivot;
  terms.erase(pivot);
  for (Term& term : terms) term.weight /= -dependent.weight;
  row_of_[dependent.dof] = static_cast<Index>(rows_.size());
  rows_.push_back({dependent.dof, std::move(terms), (equation.value - known) / dependent.weight});
}

std::vector<Dependence> Elimination::finish() {
  for (const Postponed& equation : postponed_) eliminate(equation, false);
  for (auto row = rows_.rbegin(); row != rows_.rend(); ++row) {
    if (!row->masters.empty()) row->masters = substitute(row->masters, row->constant);
  }
  return std::move(rows_);
}

}  // namespace deck
