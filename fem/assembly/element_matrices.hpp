#pragma once

// Element matrices that are stored instead of being assembled, as an element-by-element operator.

#include <memory>
#include <vector>

#include "cementite/fem/assembly/plan/schemes.hpp"
#include "cementite/fem/elements/tables/tabulated.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {
namespace detail {
template <class Dofs, class Rule, Domain D>
class BasicAssembler;
}  // namespace detail

/// Every Ke and fe of an assembler, stored on the device and never summed, so that no sparsity
/// pattern or colouring is needed. As an operator it acts as the assembled matrix would, and gives
/// the same bits on every run. An assembler creates it with element_matrices(), and refills it with
/// assemble().
template <class T = double>
class ElementMatrices final : public LinearOperator<T> {
 public:
  ElementMatrices(const ElementMatrices&) = delete;
  ElementMatrices(ElementMatrices&&) noexcept = default;
  ElementMatrices& operator=(const ElementMatrices&) = delete;
  ElementMatrices& operator=(ElementMatrices&&) = delete;
  ~ElementMatrices() override = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override {
    return parts_[0].plan->dofs().map();
  }
  /// Computes y = K x. Throws an InputError if x and y are the same vector, or if either has
  /// another index map than the operator.
  void apply(const Vector<T>& x, Vector<T>& y) const override;
  /// The diagonal of the assembled matrix.
  [[nodiscard]] Vector<T> diagonal() const override;

  /// Host copies of every Ke, as [cell][i][j], and of every fe, as [cell][i]. The cells come in the
  /// order of the grid or of the assembler's list, and without padding where their sizes differ.
  /// Each part gets the cells that add to its rows.
  [[nodiscard]] std::vector<T> host_matrices() const;
  [[nodiscard]] std::vector<T> host_vectors() const;

 private:
  template <class Dofs, class Rule, detail::Domain D>
  friend class detail::BasicAssembler;

  // The element matrices and vectors of one plan.
  struct Part {
    std::shared_ptr<detail::AssemblyPlan> plan;  // declared first, to keep Kokkos alive
    detail::StoredFormat format = {};
    DeviceArray<T> matrices = {};
    DeviceArray<T> vectors = {};

    [[nodiscard]] detail::StoredMatricesView<T> view() const {
      return detail::make_stored_view(matrices.data(), format, plan->n_items());
    }
  };

  explicit ElementMatrices(const detail::Plans& plans) : plans_(plans) {
    for (const auto& plan : plans) parts_.push_back({plan});
  }

  void check_refill(const detail::Plans& plans, const Vector<T>& f) const;
  void fill(std::size_t number, const detail::Kernels<T>& kernels, Vector<T>& f);
  void multiply(const detail::Reads& reads, const T* x, T* y) const;
  [[nodiscard]] std::vector<T> in_user_order(bool matrices) const;

  detail::Plans plans_;
  std::vector<Part> parts_;
};

}  // namespace cementite
