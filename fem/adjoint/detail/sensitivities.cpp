// Lays out a functional's parameters, and sums the terms' derivatives by them.

#include "cementite/fem/adjoint/detail/sensitivities.hpp"

#include "cementite/fem/adjoint/detail/term.hpp"

namespace cementite::detail {

ParameterList::ParameterList(const Context& context,
                             std::vector<std::shared_ptr<ParameterState>> listed)
    : states(std::move(listed)) {
  GlobalIndex size = 0;
  for (const auto& state : states) {
    if (std::ranges::count(states, state) > 1) throw InputError("a parameter is named twice");
    size += state->n_entries();
  }
  map = std::make_shared<const IndexMap>(context, checked_index(size, "entries of parameters"));
}

Index ParameterList::offset_of(const ParameterState& parameter) const {
  Index offset = 0;
  for (const auto& state : states) {
    if (state.get() == &parameter) return offset;
    offset += state->n_entries();
  }
  throw InputError("this is not a parameter of the functional; name it in the constructor");
}

Sensitivities::Sensitivities(ParameterList parameters, const DofHandlerBase& dofs)
    : parameters_(std::move(parameters)) {
  for (const auto& state : parameters_.states) {
    const Seed seed = state->seed();
    if (seed.kind == Seed::dofs && !by_dofs_) by_dofs_.emplace(dofs.map());
    sums_.push_back(seed.kind == Seed::dofs ? by_dofs_->values()
                                            : allocate_sums(dofs.grid(), seed.width));
  }
}

void Sensitivities::add(const Term& term, const Vector<double>& u, const Vector<double>& adjoint,
                        double factor, bool with_stores) {
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    Seed seed = parameters_.states[k]->seed();
    if (seed.subject != Variation::coordinates && !term.reads(*parameters_.states[k])) continue;
    seed.sums = sums_[k].data();
    seed.factor = factor;
    seed.with_stores = with_stores;
    term.contract(u, adjoint, seed);
  }
}

Vector<double> Sensitivities::collect() const {
  Vector<double> gradient(parameters_.map);
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    const ParameterState& state = *parameters_.states[k];
    state.collect(sums_[k], gradient.view().data + parameters_.offset_of(state));
  }
  return gradient;
}

}  // namespace cementite::detail
