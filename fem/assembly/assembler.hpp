#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/assembly/autodiff/energy_test.hpp"
#include "cementite/fem/assembly/element_matrices.hpp"
#include "cementite/fem/assembly/kernels/dispatch.hpp"
#include "cementite/fem/assembly/kernels/kernels.hpp"
#include "cementite/fem/assembly/routine/mistakes.hpp"
#include "cementite/fem/assembly/routine/side_effects.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"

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
    if (overwrite) return assembler.template run<O, true, Lanes>(routine, K, f);
    assembler.template run<O, false, Lanes>(routine, K, f);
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
    run<Output::both, true>(routine, &K, &f);
  }
  template <class Routine, class T>
  void assemble(const Routine& routine, CsrMatrix<T>& K) const {
    run<Output::matrix, true, on_gpu, Routine, T>(routine, &K, nullptr);
  }
  template <class Routine, class T>
  void assemble(const Routine& routine, Vector<T>& f) const {
    run<Output::vector, true, on_gpu, Routine, T>(routine, nullptr, &f);
  }

  /// Adds to what K and f hold.
  template <class Routine, class T>
  void add(const Routine& routine, CsrMatrix<T>& K, Vector<T>& f) const {
    run<Output::both, false>(routine, &K, &f);
  }
  template <class Routine, class T>
  void add(const Routine& routine, CsrMatrix<T>& K) const {
    run<Output::matrix, false, on_gpu, Routine, T>(routine, &K, nullptr);
  }
  template <class Routine, class T>
  void add(const Routine& routine, Vector<T>& f) const {
    run<Output::vector, false, on_gpu, Routine, T>(routine, nullptr, &f);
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
    Vector<T> result(f.map());  // the routine may read f
    for_each_plan<Output::both, true, on_gpu, T>(
        routine,
        [&](std::size_t k, const detail::Kernels<T>& kernels) { A.fill(k, kernels, result); });
    f = result;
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

  // Calls `use` with the number and the kernels of each plan. Only a call that overwrites can start
  // again, so only such a call trusts `symmetric`.
  template <Output O, bool Overwrite, bool Lanes, class T, class Routine, class Use>
  void for_each_plan(const Routine& routine, [[maybe_unused]] const Use& use) const {
    using Elements = detail::Elements<Dofs, Rule, T, D>;
    [[maybe_unused]] const detail::Reads reads = detail::reads_of(plans_, routine);
    if constexpr (detail::has_signature<O, Routine, typename Elements::Tabulated>()) {
      const auto step = [&](std::size_t k, bool mirror) {
        Elements::visit(*plans_[k], [&](auto element) {
          using E = typename decltype(element)::type;
          using Staged = decltype(Elements::template staged<E>());
          const bool once = detail::may_write<E, O>(*plans_[k], routine);
          auto kernels = detail::make_kernels<E, Staged, O, Lanes, Overwrite>(*plans_[k], routine,
                                                                              mirror, once);
          kernels.once = once;
          use(k, kernels);
        });
      };
      detail::run_plans(
          plans_, reads, [&](std::size_t k) { step(k, true); },
          [&](std::size_t k) { step(k, false); });
    }
  }

  template <Output O, bool Overwrite, bool Lanes = on_gpu, class Routine, class T>
  void run(const Routine& routine, CsrMatrix<T>* K, Vector<T>* f) const {
    if (f != nullptr) detail::require_same_map(dofs_.map(), f->map(), "the assembler and f");
    if (f != nullptr && detail::holds_view_of(routine, *f)) {
      Vector<T> result = *f;
      run<O, Overwrite, Lanes>(routine, K, &result);
      *f = result;
      return;
    }
    if (K != nullptr && detail::holds_view_of(routine, *K)) {
      CsrMatrix<T> result = *K;
      run<O, Overwrite, Lanes>(routine, &result, f);
      *K = result;
      return;
    }
    detail::Target<T> target;
    const bool lifted = !Overwrite && f != nullptr && detail::is_lifted_here(*f);
    if (f != nullptr) target.vector = f->view().data;
    if (K != nullptr) {
      for (const auto& plan : plans_) plan->bind(K->pattern());
      auto& mark = detail::MatrixAccess::mark(*K);
      mark = {Overwrite ? nullptr : mark.applied, !Overwrite};
      target.rows = plans_[0]->rows();
      target.matrix = K->view().values;
      target.n_entries = K->pattern()->nnz();
    }
    for_each_plan<O, Overwrite, Lanes, T>(
        routine, [&](std::size_t k, const detail::Kernels<T>& kernels) {
          target.overwrite = Overwrite && k == 0;
          detail::assemble_with(strategy_, Lanes, *plans_[k], kernels, target);
        });
    if (f != nullptr) detail::VectorAccess::origin(*f) = detail::Origin{};
    if (lifted) detail::mark_lifted(*f);
    if constexpr (O != Output::matrix && requires { routine.energy_test(); }) {
      if (detail::tests_energies) {
        run<Output::vector, false, Lanes>(routine.energy_test(),
                                          static_cast<CsrMatrix<T>*>(nullptr), f);
      }
    }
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

/// Assembles over a list of facets, or over a facet set or a node set by its name. The routine gets
/// all the functions of each facet's cell, at points on the facet.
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
      : FacetAssembler(dofs, named_facets(dofs.grid(), set), rule, strategy) {}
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
