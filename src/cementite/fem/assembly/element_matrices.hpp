#pragma once

#include <memory>
#include <vector>

#include "cementite/fem/assembly/detail/schemes.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {

/// Every Ke and fe of an assembler, stored on the device and never summed: no sparsity pattern and
/// no colouring. As an operator it is the matrix that they would sum to, repeatable bit for bit.
/// An assembler makes one with element_matrices(), and refills it with assemble().
template <class T = double>
class ElementMatrices final : public LinearOperator<T> {
 public:
  ElementMatrices(const ElementMatrices&) = delete;
  ElementMatrices(ElementMatrices&&) noexcept = default;
  ElementMatrices& operator=(const ElementMatrices&) = delete;
  ElementMatrices& operator=(ElementMatrices&&) = delete;
  ~ElementMatrices() override = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override {
    return plan_->dofs().map();
  }
  void apply(const Vector<T>& x, Vector<T>& y) const override;
  [[nodiscard]] Vector<T> diagonal() const override;

  /// Host copies, [cell][i][j] and [cell][i], in the order of the grid or of the assembler's list.
  [[nodiscard]] std::vector<T> host_matrices() const;
  [[nodiscard]] std::vector<T> host_vectors() const;

 private:
  template <class Dofs, class Rule, bool OnFacet>
  friend class BasicAssembler;

  explicit ElementMatrices(std::shared_ptr<detail::Plan> plan) : plan_(std::move(plan)) {}

  void fill(const detail::Plan& plan, const detail::Kernels<T>& kernels, Vector<T>& f);
  [[nodiscard]] detail::RecordsView<T> records() const;

  std::shared_ptr<detail::Plan> plan_;  // first: it keeps Kokkos alive for the rest
  detail::RecordFormat format_;
  DeviceArray<T> matrices_;
  DeviceArray<T> vectors_;
};

}  // namespace cementite
