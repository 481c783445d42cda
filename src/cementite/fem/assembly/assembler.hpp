#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/assembly/detail/dispatch.hpp"
#include "cementite/fem/assembly/detail/kernels.hpp"
#include "cementite/fem/assembly/detail/mistakes.hpp"
#include "cementite/fem/assembly/element_matrices.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/grid/detail/point_layout.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {
namespace detail {

/// For the library's own use of an assembler, and for tests of how a GPU spreads the work.
struct AssemblerAccess {
  template <class Assembler>
  static const Plans& plans(const Assembler& assembler) {
    return assembler.plans_;
  }

  template <Output O, bool Lanes, class Assembler, class Routine, class T>
  static void run(const Assembler& assembler, const Routine& routine, CsrMatrix<T>* K, Vector<T>* f,
                  bool overwrite) {
    assembler.template run<O, Lanes>(routine, K, f, overwrite);
  }
};

}  // namespace detail

/// Runs an element routine over cells, facets or interfaces and sums the results. It works out its
/// plan at the first call, so keep it to reassemble. A failed call leaves K and f with no useful
/// values.
template <class Dofs, class Rule, detail::Domain D>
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
    ElementMatrices<T> A(plans_);
    assemble(routine, A, f);
    return A;
  }
  template <class Routine, class T>
  void assemble(const Routine& routine, ElementMatrices<T>& A, Vector<T>& f) const {
    A.check_refill(plans_, f);
    detail::require_same_points(plans_, routine);
    detail::run_plans(plans_, detail::vectors_read_by(routine), [&](std::size_t k) {
      A.fill(k, kernels<Output::both, on_gpu, T>(*plans_[k], routine), f);
    });
  }

  [[nodiscard]] const Dofs& dof_handler() const { return dofs_; }

  /// The strategy in use, never `automatic`.
  [[nodiscard]] Strategy strategy() const { return strategy_; }

  /// The number of cells, facets or interfaces that it covers, over all parts.
  [[nodiscard]] GlobalIndex size() const {
    GlobalIndex count = 0;
    for (const auto& plan : plans_) count += plan->n_counted();
    return count;
  }

  /// The most quadrature points that any of its cells or facets has.
  [[nodiscard]] int n_points() const {
    std::size_t most = 0;
    for (const auto& plan : plans_) most = std::max(most, plan->points().size());
    return static_cast<int>(most);
  }

 protected:
  BasicAssembler(const Dofs& dofs, const std::vector<detail::Selection>& items, const Rule& rule,
                 Strategy strategy)
      : dofs_(dofs),
        strategy_(strategy == Strategy::automatic ? Strategy::patches : strategy),
        plans_(detail::make_plans(dofs, items, detail::rule_points(rule))) {}

 private:
  friend struct detail::AssemblerAccess;
  using Output = detail::Output;

  template <Output O, bool Lanes, class T, class Routine>
  [[nodiscard]] static detail::Kernels<T> kernels([[maybe_unused]] detail::Plan& plan,
                                                  [[maybe_unused]] const Routine& routine) {
    detail::Kernels<T> result;
    using Elements = detail::Elements<Dofs, Rule, T, D>;
    if constexpr (detail::has_signature<O, Routine, typename Elements::Tabulated>()) {
      Elements::visit(plan, [&](auto element) {
        result = detail::make_kernels<typename decltype(element)::type, O, Lanes>(plan, routine);
      });
    }
    return result;
  }

  template <Output O, bool Lanes = on_gpu, class Routine, class T>
  void run(const Routine& routine, CsrMatrix<T>* K, Vector<T>* f, bool overwrite) const {
    detail::require_same_points(plans_, routine);
    detail::Target<T> target;
    target.overwrite = overwrite;
    if (f != nullptr) {
      detail::require_same_map(dofs_.map(), f->map(), "the assembler and f");
      target.vector = f->view().data;
    }
    if (K != nullptr) {
      for (const auto& plan : plans_) plan->bind(K->pattern());
      target.rows = plans_[0]->rows();
      target.matrix = K->view().values;
      target.n_entries = K->pattern()->nnz();
    }
    detail::run_plans(plans_, detail::vectors_read_by(routine), [&](std::size_t k) {
      detail::Plan& plan = *plans_[k];
      detail::assemble_with(strategy_, Lanes, plan, kernels<O, Lanes, T>(plan, routine), target);
      target.overwrite = false;
    });
  }

  Dofs dofs_;
  Strategy strategy_;
  detail::Plans plans_;
};

/// Assembles over all cells that have dofs, or over a list such as `grid.cell_set("copper")`.
template <class Dofs, detail::IsRule Rule = DefaultQuadrature>
class Assembler : public BasicAssembler<Dofs, Rule, detail::Domain::cells> {
  using Base = BasicAssembler<Dofs, Rule, detail::Domain::cells>;

 public:
  explicit Assembler(const Dofs& dofs, Strategy strategy = Strategy::automatic)
      : Assembler(dofs, Rule{}, strategy) {}
  Assembler(const Dofs& dofs, const Rule& rule, Strategy strategy = Strategy::automatic)
      : Base(dofs, detail::select_all_cells(dofs), rule, strategy) {}
  Assembler(const Dofs& dofs, const std::vector<Index>& cells,
            Strategy strategy = Strategy::automatic)
      : Assembler(dofs, cells, Rule{}, strategy) {}
  Assembler(const Dofs& dofs, const std::vector<Index>& cells, const Rule& rule,
            Strategy strategy = Strategy::automatic)
      : Base(dofs, detail::select_cells(dofs, cells), rule, strategy) {}
};

/// Assembles over a facet set, given by name or as a list. The routine gets all the functions of
/// each facet's cell, at points on the facet.
template <class Dofs, detail::IsRule Rule = DefaultQuadrature>
class FacetAssembler : public BasicAssembler<Dofs, Rule, detail::Domain::facets> {
  using Base = BasicAssembler<Dofs, Rule, detail::Domain::facets>;

 public:
  FacetAssembler(const Dofs& dofs, const std::vector<FacetIndex>& facets,
                 Strategy strategy = Strategy::automatic)
      : FacetAssembler(dofs, facets, Rule{}, strategy) {}
  FacetAssembler(const Dofs& dofs, const std::vector<FacetIndex>& facets, const Rule& rule,
                 Strategy strategy = Strategy::automatic)
      : Base(dofs, detail::select_facets(dofs, facets), rule, strategy) {}
  FacetAssembler(const Dofs& dofs, const std::string& set, Strategy strategy = Strategy::automatic)
      : FacetAssembler(dofs, set, Rule{}, strategy) {}
  FacetAssembler(const Dofs& dofs, const std::string& set, const Rule& rule,
                 Strategy strategy = Strategy::automatic)
      : FacetAssembler(dofs, dofs.grid().facet_set(set), rule, strategy) {}
};

/// Assembles over all interior facets, or over a list of them. The routine gets the functions of
/// both cells. *Here* is the lower-numbered cell, or the one that the list names.
template <class Dofs, detail::IsRule Rule = DefaultQuadrature>
class InterfaceAssembler : public BasicAssembler<Dofs, Rule, detail::Domain::interfaces> {
  using Base = BasicAssembler<Dofs, Rule, detail::Domain::interfaces>;

 public:
  explicit InterfaceAssembler(const Dofs& dofs, Strategy strategy = Strategy::automatic)
      : InterfaceAssembler(dofs, Rule{}, strategy) {}
  InterfaceAssembler(const Dofs& dofs, const Rule& rule, Strategy strategy = Strategy::automatic)
      : Base(dofs, detail::select_interfaces(dofs, nullptr), rule, strategy) {}
  InterfaceAssembler(const Dofs& dofs, const std::vector<FacetIndex>& facets,
                     Strategy strategy = Strategy::automatic)
      : InterfaceAssembler(dofs, facets, Rule{}, strategy) {}
  InterfaceAssembler(const Dofs& dofs, const std::vector<FacetIndex>& facets, const Rule& rule,
                     Strategy strategy = Strategy::automatic)
      : Base(dofs, detail::select_interfaces(dofs, &facets), rule, strategy) {}
};

}  // namespace cementite
