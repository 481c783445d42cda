#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/assembly/detail/kernels.hpp"
#include "cementite/fem/assembly/element_matrices.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {
namespace detail {

template <class... Cells, class Visitor>
void visit(const Grid<Cells...>& grid, const Visitor& visitor) {
  const auto one = [&](auto cell) {
    if constexpr (requires { cell.shape; }) {
      if (grid.shape() == cell.shape) visitor(cell);
    }
  };
  (one(Cells{}), ...);
}

template <class Dofs>
struct Layouts;

template <class GridType, class... Interpolations>
struct Layouts<DofHandler<GridType, Interpolations...>> {
  template <class Cell>
  using For = Layout<Cell, Interpolations...>;
};

template <class Dofs, class Cell, class Rule, class T, bool OnFacet = false>
using ElementOf = Element<typename Layouts<Dofs>::template For<Cell>, Rule, T, OnFacet>;

template <class Rule>
concept IsRule = std::is_same_v<Rule, DefaultQuadrature> || requires {
  Rule::family;
};

/// For the library's own use of an assembler, and for tests of how a GPU spreads the work.
struct AssemblerAccess {
  template <class Assembler>
  static const std::shared_ptr<Plan>& plan(const Assembler& assembler) {
    return assembler.plan_;
  }

  template <Output O, bool Lanes, class Assembler, class Routine, class T>
  static void run(const Assembler& assembler, const Routine& routine, CsrMatrix<T>* K, Vector<T>* f,
                  bool overwrite) {
    assembler.template run<O, Lanes>(routine, K, f, overwrite);
  }
};

}  // namespace detail

/// Runs an element routine over cells or facets and sums the results. It works out its plan at the
/// first call, so keep it to reassemble. A failed call leaves K and f with no useful values.
template <class Dofs, class Rule, bool OnFacet>
class BasicAssembler {
 public:
  /// Overwrites K and f, which need no zeroing.
  template <class Routine, class T>
  void assemble(const Routine& routine, CsrMatrix<T>& K, Vector<T>& f) const {
    run<Output::both>(routine, &K, &f, true);
  }
  template <class Routine, class T>
  void assemble(const Routine& routine, CsrMatrix<T>& K) const {
    run<Output::matrix, on_gpu, Routine, T>(routine, &K, nullptr, true);
  }
  template <class Routine, class T>
  void assemble(const Routine& routine, Vector<T>& f) const {
    run<Output::vector, on_gpu, Routine, T>(routine, nullptr, &f, true);
  }

  /// Adds to what K and f hold.
  template <class Routine, class T>
  void add(const Routine& routine, CsrMatrix<T>& K, Vector<T>& f) const {
    run<Output::both>(routine, &K, &f, false);
  }
  template <class Routine, class T>
  void add(const Routine& routine, CsrMatrix<T>& K) const {
    run<Output::matrix, on_gpu, Routine, T>(routine, &K, nullptr, false);
  }
  template <class Routine, class T>
  void add(const Routine& routine, Vector<T>& f) const {
    run<Output::vector, on_gpu, Routine, T>(routine, nullptr, &f, false);
  }

  /// Stores every Ke and fe, and overwrites f with the sum of the fe.
  template <class Routine, class T>
  [[nodiscard]] ElementMatrices<T> element_matrices(const Routine& routine, Vector<T>& f) const {
    ElementMatrices<T> A(plan_);
    assemble(routine, A, f);
    return A;
  }
  template <class Routine, class T>
  void assemble(const Routine& routine, ElementMatrices<T>& A, Vector<T>& f) const {
    A.fill(*plan_, kernels<Output::both, on_gpu, T>(routine), f);
  }

  [[nodiscard]] const Dofs& dof_handler() const { return dofs_; }

  /// The strategy in use, never `automatic`.
  [[nodiscard]] Strategy strategy() const { return strategy_; }

  /// Quadrature points in each cell or facet.
  [[nodiscard]] int n_points() const {
    int count = 0;
    detail::visit(dofs_.grid(),
                  [&](auto cell) { count = Element<decltype(cell), double>::n_points; });
    return count;
  }

 protected:
  template <class... Items>
  BasicAssembler(const Dofs& dofs, Strategy strategy, const Items&... items)
      : dofs_(dofs),
        strategy_(strategy == Strategy::automatic ? Strategy::patches : strategy),
        plan_(std::make_shared<detail::Plan>(dofs, items...)) {}

 private:
  friend struct detail::AssemblerAccess;
  using Output = detail::Output;

  template <class Cell, class T>
  using Element = detail::ElementOf<Dofs, Cell, Rule, T, OnFacet>;

  template <Output O, bool Lanes, class T, class Routine>
  [[nodiscard]] detail::Kernels<T> kernels(const Routine& routine) const {
    detail::Kernels<T> result;
    detail::visit(dofs_.grid(), [&](auto cell) {
      result = detail::make_kernels<Element<decltype(cell), T>, O, Lanes>(*plan_, routine);
    });
    return result;
  }

  template <Output O, bool Lanes = on_gpu, class Routine, class T>
  void run(const Routine& routine, CsrMatrix<T>* K, Vector<T>* f, bool overwrite) const {
    detail::Target<T> target;
    target.overwrite = overwrite;
    if (K != nullptr) {
      plan_->bind(K->pattern());
      target.rows = plan_->rows();
      target.matrix = K->view().values;
      target.n_entries = K->pattern()->nnz();
    }
    if (f != nullptr) {
      detail::require_same_map(dofs_.map(), f->map(), "the assembler and f");
      target.vector = f->view().data;
    }
    detail::assemble_with(strategy_, Lanes, *plan_, kernels<O, Lanes, T>(routine), target);
  }

  Dofs dofs_;
  Strategy strategy_;
  std::shared_ptr<detail::Plan> plan_;
};

/// Assembles over all cells, or over a list of them such as `grid.cell_set("copper")`.
template <class Dofs, detail::IsRule Rule = DefaultQuadrature>
class Assembler : public BasicAssembler<Dofs, Rule, false> {
  using Base = BasicAssembler<Dofs, Rule, false>;

 public:
  explicit Assembler(const Dofs& dofs, Strategy strategy = Strategy::automatic)
      : Base(dofs, strategy) {}
  Assembler(const Dofs& dofs, Rule, Strategy strategy = Strategy::automatic)
      : Base(dofs, strategy) {}
  Assembler(const Dofs& dofs, const std::vector<Index>& cells,
            Strategy strategy = Strategy::automatic)
      : Base(dofs, strategy, cells) {}
  Assembler(const Dofs& dofs, const std::vector<Index>& cells, Rule,
            Strategy strategy = Strategy::automatic)
      : Base(dofs, strategy, cells) {}
};

/// Assembles over a facet set, given by name or as a list. The routine gets all the functions of
/// each facet's cell, at points on the facet.
template <class Dofs, detail::IsRule Rule = DefaultQuadrature>
class FacetAssembler : public BasicAssembler<Dofs, Rule, true> {
  using Base = BasicAssembler<Dofs, Rule, true>;

 public:
  FacetAssembler(const Dofs& dofs, const std::vector<FacetIndex>& facets,
                 Strategy strategy = Strategy::automatic)
      : Base(dofs, strategy, facets) {}
  FacetAssembler(const Dofs& dofs, const std::vector<FacetIndex>& facets, Rule,
                 Strategy strategy = Strategy::automatic)
      : Base(dofs, strategy, facets) {}
  FacetAssembler(const Dofs& dofs, const std::string& set, Strategy strategy = Strategy::automatic)
      : Base(dofs, strategy, dofs.grid().facet_set(set)) {}
  FacetAssembler(const Dofs& dofs, const std::string& set, Rule,
                 Strategy strategy = Strategy::automatic)
      : Base(dofs, strategy, dofs.grid().facet_set(set)) {}
};

}  // namespace cementite
