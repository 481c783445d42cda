// Compares two assemblies in which a routine was differentiated at another vector than u.

#include "cementite/fem/solvers/stepping/stale_vector_check.hpp"

#include <algorithm>

#include "cementite/fem/solvers/accuracy/error_control.hpp"
#include "cementite/fem/solvers/accuracy/field_rows.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite::detail {

template <class T>
void StaleVectorCheck<T>::begin() {
  others_.reset();
  has_own_residual_ = false;
}

template <class T>
void StaleVectorCheck<T>::observe(const ObservedAssembly& assembly) {
  const Lease* other = assembly.linearized_at;
  if (std::ranges::count(assembly.leases, AssemblyObserver::lease_of(u_->view())) > 0) {
    // The energy's test for NaN is no residual, and is not linearized.
    if (other != nullptr && assembly.matrix == nullptr) has_own_residual_ = true;
  } else if (other != nullptr && assembly.matrix == K_ && assembly.vector == r_) {
    const auto& map = *static_cast<const IndexMap*>(other->layout());
    others_ = 3 * (others_.value_or(0) / 4) +
              checksum_of_bytes(map, other->data(), map.n_owned() * other->entry_bytes());
  }
}

template <class T>
std::optional<Vector<T>> StaleVectorCheck<T>::end() {
  if (!others_ || has_own_residual_) {
    last_.reset();
    return std::nullopt;
  }
  std::optional<Vector<T>> probe;
  if (last_ && last_->others == *others_) {
    Vector<T> step = *u_, expected(u_->map()), bend(u_->map()), terms(u_->map());
    axpby(-1, last_->u, 1, step);
    K_->apply(step, expected);
    last_->K.apply(step, bend);
    axpby(-1, expected, 1, bend);
    Vector<T> missing = expected;
    axpby(-1, *r_, 1, missing);
    axpby(1, last_->r, 1, missing);
    Vector<T> work = *u_;
    estimate_term_sizes(*K_, work, terms);
    const double noise = 100 * epsilon_of<T> * (norm(terms) + norm(*r_) + norm(last_->r));
    if (norm(missing) > 2 * norm(bend) + 100 * std::sqrt(epsilon_of<T>) * norm(expected) + noise) {
      throw InputError(
          "from_energy or from_residual was given a vector that does not change with the u that "
          "is solved for, such as a copy of it, so K is not the derivative of r; give it u "
          "itself, and assemble the terms of an earlier state into a vector alone");
    }
    if (norm(expected) <= 10 * noise && norm(step) > 0 && !std::exchange(has_probed_, true)) {
      fill_with_noise(5, work);
      multiply(step, work);
      axpby(1e-2, work, 0, work);
      probe = work;
    }
  }
  last_ = Snapshot{*others_, *K_, *r_, *u_};
  return probe;
}

template class StaleVectorCheck<float>;
template class StaleVectorCheck<double>;

}  // namespace cementite::detail
