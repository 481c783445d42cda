// Recognises pressures, and gives each field a Schur approximation, multigrid or a diagonal.

#include "cementite/fem/solvers/blocks/block_inverse.hpp"

#include <algorithm>

#include "cementite/core/detail/noise.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/solvers/multigrid/convection.hpp"

namespace cementite::detail {
namespace {

// [local dof]: 1 / K_jj in the fields with a positive diagonal other than `field`, and 0 elsewhere.
template <class T>
DeviceArray<double> eliminated_weights(const BlockSetUp<T>& set_up, int field) {
  const IndexMap& map = *set_up.K.pattern()->column_map();
  const char* label = "Cementite::BlockPreconditioner::schur";
  auto inverses = allocate_filled<double>(map.context().space(), label, map.n_local());
  const T* d = set_up.diagonal.values().data();
  for (int k = 0; k < set_up.fields.count(); ++k) {
    if (!set_up.positive[k] || k == field) continue;
    const Index* dofs = set_up.fields.subsystem(k).dofs.data();
    for_each(
        map.context().space(), label, set_up.fields.subsystem(k).size(),
        KOKKOS_LAMBDA(Index i) { inverses(dofs[i]) = 1.0 / d[dofs[i]]; });
  }
  map.update_ghosts(inverses);
  return inverses;
}

// [position]: 1 / (|K_ii| + sum_j K_ij^2 / K_jj), where j runs over the fields that are eliminated.
template <class T>
DeviceArray<T> inverse_schur_diagonal(const BlockSetUp<T>& set_up, int field) {
  const ExecutionSpace& space = set_up.K.context().space();
  const char* label = "Cementite::BlockPreconditioner::schur";
  const Subsystem& rows = set_up.fields.subsystem(field);
  const DeviceArray<double> inverses = eliminated_weights(set_up, field);
  auto weights = allocate<T>(space, label, rows.size());
  const MatrixView<const T> A = set_up.K.view();
  const Index* dofs = rows.dofs.data();
  const T* d = set_up.diagonal.values().data();
  for_each(
      space, label, rows.size(), KOKKOS_LAMBDA(Index i) {
        double sum = abs(d[dofs[i]]);
        for_each_entry(A.pattern, dofs[i], [&](Index j, GlobalIndex at) {
          sum += double{A.values[at]} * A.values[at] * inverses(j);
        });
        weights(i) = static_cast<T>(sum > 0 ? 1 / sum : 1);
      });
  return weights;
}

template <class T>
void multiply_entries(const Subsystem& rows, const T* weights, const T* x, T* y) {
  for_each(
      rows.nodes->context().space(), "Cementite::BlockPreconditioner::scale", rows.size(),
      KOKKOS_LAMBDA(Index i) { y[i] = weights[i] * x[i]; });
}

}  // namespace

// Takes x^T (K_kk - K_kl D^-1 K_lk) x for a random x, whose expected value is the trace.
template <class T>
int schur_sign(BlockSetUp<T>& set_up, int field) {
  const CsrMatrix<T>& K = set_up.K;
  const ExecutionSpace& space = K.context().space();
  const char* label = "Cementite::BlockPreconditioner::sign";
  const DeviceArray<double> inverses = eliminated_weights(set_up, field);
  const Index* positions = set_up.fields.subsystem(field).positions.data();
  Vector<T> probe(K.map()), product(K.map());
  T* x = probe.view().data;
  const T* y = product.values().data();
  const T* d = set_up.diagonal.values().data();
  const GlobalIndex first = K.map()->first_owned();
  // The constrained rows of a field that is not positive have a positive entry, and are left out.
  const bool positive = set_up.positive[field];
  for_each(
      space, label, probe.size(), KOKKOS_LAMBDA(Index i) {
        x[i] =
            positions[i] >= 0 && (positive || !(d[i] > 0)) ? static_cast<T>(noise(first + i)) : 0;
      });
  K.apply(probe, product);
  for_each(
      space, label, probe.size(),
      KOKKOS_LAMBDA(Index i) { x[i] -= static_cast<T>(inverses(i) * y[i]); });
  K.apply(probe, product);
  const auto [energy] = sums_over<1>(
      *K.map(), label, KOKKOS_LAMBDA(Index i, double* sums) {
        if (positions[i] >= 0) sums[0] += double{x[i]} * y[i];
      });
  return energy < 0 ? -1 : 1;
}

template <class T>
BlockSetUp<T>::BlockSetUp(const CsrMatrix<T>& matrix, FieldMatrices& of_pattern,
                          bool keeps_symmetry)
    : K(matrix),
      fields(of_pattern),
      symmetric(keeps_symmetry),
      diagonal(matrix.diagonal()),
      velocity(fields.count(), -1) {
  for (int k = 0; k < fields.count(); ++k) {
    positive.push_back(is_positive_on(fields.subsystem(k), diagonal));
  }
  for (int p = 0; p < fields.count(); ++p) {
    const Unknowns& scalar = fields.unknowns(p);
    if (!scalar.dofs || scalar.field.n_components != 1 || is_piola(scalar.field)) continue;
    const int dim = scalar.dofs->grid().dimension();
    for (int u = 0; u < fields.count() && velocity[p] < 0 && dim > 1; ++u) {
      if (positive[u] && piola_of(fields.unknowns(u).field.family) == Piola::contravariant) {
        const bool both_ways = largest_entry(*scalar.subsystem.nodes, block(p, u)) > 0 &&
                               largest_entry(*fields.subsystem(u).nodes, block(u, p)) > 0;
        if (both_ways && scalar.field.family == Family::discontinuous_lagrange) velocity[p] = u;
      }
      if (!positive[u] || fields.unknowns(u).field.n_components != dim) continue;
      if (is_divergence(scalar, fields.unknowns(u), block(p, u))) velocity[p] = u;
    }
  }
}

template <class T>
const BlockMatrix& BlockSetUp<T>::block(int row, int column) {
  const auto [place, is_new] = blocks_.try_emplace({row, column});
  if (is_new) place->second = fields.block(K, row, column);
  return place->second;
}

template <class T>
void BlockInverse<T>::update(BlockSetUp<T>& set_up) {
  rows_ = set_up.fields.subsystem(field_);
  if (update_darcy(set_up)) return;
  darcy_.reset();
  if (update_pressure(set_up)) return hierarchy_.reset();
  pressure_.reset();
  if (set_up.positive[field_]) return update_hierarchy(set_up);
  hierarchy_.reset();
  sign_ = set_up.symmetric ? 1 : schur_sign(set_up, field_);
  weights_ = inverse_schur_diagonal(set_up, field_);
  result_ = clone(set_up.K.context().space(), weights_);
}

// Returns false if the field is not the pressure of a face element's flux.
template <class T>
bool BlockInverse<T>::update_darcy(BlockSetUp<T>& set_up) {
  const int u = set_up.velocity[field_];
  const int p = field_;
  if (u < 0 || !is_piola(set_up.fields.unknowns(u).field)) return false;
  const SaddlePointBlocks blocks{set_up.block(u, u), set_up.block(u, p), set_up.block(p, u),
                                 set_up.block(p, p)};
  if (std::exchange(velocity_, u) != u || !darcy_) {
    darcy_.emplace(set_up.fields.unknowns(u), set_up.fields.unknowns(p), blocks, options_);
  }
  pressure_.reset();
  hierarchy_.reset();
  sign_ = schur_sign(set_up, p);
  darcy_->update(blocks, sign_);
  return true;
}

// Returns false if the field is not the pressure of a saddle point.
template <class T>
bool BlockInverse<T>::update_pressure(BlockSetUp<T>& set_up) {
  FieldMatrices& fields = set_up.fields;
  const int u = set_up.velocity[field_];
  const int p = field_;
  if (u < 0) return false;
  if (std::exchange(velocity_, u) != u || !pressure_) {
    pressure_.emplace(fields.unknowns(u), fields.unknowns(p), fields.graph(u, p),
                      fields.graph(p, p), options_);
  }
  const SaddlePointBlocks blocks{set_up.block(u, u), set_up.block(u, p), set_up.block(p, u),
                                 set_up.block(p, p)};
  sign_ = pressure_->update(
      blocks, !set_up.symmetric && has_convection(*fields.subsystem(u).nodes, blocks.F));
  return sign_ != 0;
}

// A flow's velocity gives up its rotations as modes, so that its coarse levels can be upwinded.
// The block of Darcy's flux is a mass matrix, which needs only the smoother.
template <class T>
void BlockInverse<T>::update_hierarchy(BlockSetUp<T>& set_up) {
  const BlockMatrix& A = set_up.block(field_, field_);
  const bool is_flow =
      std::ranges::count(set_up.velocity, field_) > 0 &&
      (is_piola(set_up.fields.unknowns(field_).field) || has_convection(*rows_.nodes, A));
  if (std::exchange(is_flow_, is_flow) != is_flow || !hierarchy_) {
    Unknowns unknowns = set_up.fields.unknowns(field_);
    if (is_flow) {
      unknowns.modes = plain_unknowns<T>(rows_).modes;
      unknowns.corrections = Corrections::none;
    }
    is_mass_ = is_flow && is_piola(unknowns.field);
    hierarchy_.emplace(unknowns, options_);
  }
  hierarchy_->update(A);
  sign_ = 1;
}

template <class T>
const T* BlockInverse<T>::apply(const T* r) const {
  if (darcy_) return darcy_->apply(r);
  if (pressure_) return pressure_->apply(r);
  if (hierarchy_) return hierarchy_->apply(r);
  multiply_entries(rows_, weights_.data(), r, result_.data());
  return result_.data();
}

template <class T>
std::string BlockInverse<T>::description() const {
  if (darcy_) return "Laplacian";
  if (pressure_) return pressure_->description();
  if (!hierarchy_) return "a Schur diagonal";
  if (hierarchy_->has_auxiliary_spaces()) return "auxiliary-space AMG";
  return is_mass_ ? "a smoother" : "AMG";
}

template struct BlockSetUp<float>;
template struct BlockSetUp<double>;
template class BlockInverse<float>;
template class BlockInverse<double>;
template int schur_sign(BlockSetUp<float>&, int);
template int schur_sign(BlockSetUp<double>&, int);

}  // namespace cementite::detail
