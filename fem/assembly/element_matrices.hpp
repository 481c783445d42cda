#pragma once

#include <memory>
#include <vector>

#include "cementite/fem/assembly/plan/schemes.hpp"
#include "cementite/fem/elements/tables/tabulated.hpp"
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
    return parts_[0].plan->dofs().map();
  }
  void apply(const Vector<T>& x, Vector<T>& y) const override;
  [[nodiscard]] Vector<T> diagonal() const override;

  /// Host copies, [cell][i][j] and [cell][i], in the order of the grid or of the assembler's list.
  /// Each cell takes as many entries as it has. A part has the cells that add to its rows.
  [[nodiscard]] std::vector<T> host_matrices() const;
  [[nodiscard]] std::vector<T> host_vectors() const;

 private:
  template <class Dofs, class Rule, detail::Domain D>
  friend class BasicAssembler;

  struct Part {
    std::shared_ptr<detail::AssemblyPlan> plan;  // first: it keeps Kokkos alive for the rest
    detail::RecordFormat format = {};
    DeviceArray<T> matrices = {};
    DeviceArray<T> vectors = {};

    [[nodiscard]] detail::RecordsView<T> records() const {
      return detail::make_records(matrices.data(), format, plan->n_items());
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
