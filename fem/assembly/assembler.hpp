#pragma once

// The assemblers, which run an element routine over cells, facets or interfaces and sum the element
// matrices Ke and element vectors fe into a global matrix K and a global vector f.

#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/assembly/autodiff/energy_test.hpp"
#include "cementite/fem/assembly/element_matrices.hpp"
#include "cementite/fem/assembly/kernels/dispatch.hpp"
#include "cementite/fem/assembly/kernels/kernels.hpp"
#include "cementite/fem/assembly/plan/no_waiting.hpp"
#include "cementite/fem/assembly/routine/mistakes.hpp"
#include "cementite/fem/assembly/routine/side_effects.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/routine_checks/assembly_observer.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"

namespace cementite {
namespace detail {

/// Gives the library access to an assembler's plans, and lets tests run the GPU's kernels on the
/// host by setting `Lanes`.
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

// Doxygen leaves out the namespace detail, so it must not see that this class is in it.
/// @cond
namespace detail {
/// @endcond

/// The operations that Assembler, FacetAssembler and InterfaceAssembler share. The name of this
/// base class is internal. An assembler builds its plan at the first call, so keep the assembler to
/// reassemble. Only one thread at a time may use it.
///
/// A routine has `operator()(cell, Ke, fe) const`. If only K or only f is assembled, the routine
/// may leave out the other argument. It may hold a view of K or f, through which it reads the
/// values from before the call.
///
/// Assembly is collective, and returns when the device has finished. It throws an InputError if a
/// cell is inverted, if K, f or a view in the routine does not match the dof handler, or if the
/// routine gives a nonzero entry that K's coupling mask leaves out. A failed call leaves K and f
/// with no useful values.
template <class Dofs, class Rule, Domain D>
class BasicAssembler {
 public:
  /// Overwrites K, f or both with the sums of the routine's Ke and fe. They need no zeroing.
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

  /// Adds the routine's Ke and fe to the present values of K, f or both.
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

  /// Returns every Ke and fe, stored without being summed, and overwrites f with the sum of the fe.
  template <class Routine, class T>
  [[nodiscard]] ElementMatrices<T> element_matrices(const Routine& routine, Vector<T>& f) const {
    ElementMatrices<T> A(plans_);
    assemble(routine, A, f);
    return A;
  }
  /// Refills A and overwrites f. Throws an InputError if another assembler made A.
  template <class Routine, class T>
  void assemble(const Routine& routine, ElementMatrices<T>& A, Vector<T>& f) const {
    A.check_refill(plans_, f);
    Vector<T> result(f.map());  // the routine may read f
    for_each_plan<Output::both, true, on_gpu, T>(
        routine, [&](std::size_t k, const Kernels<T>& kernels) { A.fill(k, kernels, result); });
    f = result;
  }

  [[nodiscard]] const Dofs& dof_handler() const { return dofs_; }

  /// The strategy in use, which is never `automatic`.
  [[nodiscard]] Strategy strategy() const { return strategy_; }

  /// The number of cells, facets or interfaces that the assembler covers, summed over all parts.
  [[nodiscard]] GlobalIndex size() const {
    GlobalIndex count = 0;
    for (const auto& plan : plans_) count += plan->n_counted();
    return count;
  }

  /// The largest number of quadrature points in any of the assembler's cells or facets.
  [[nodiscard]] int n_points() const {
    std::size_t most = 0;
    for (const auto& plan : plans_) most = std::max(most, plan->points().size());
    return static_cast<int>(most);
  }

 protected:
  BasicAssembler(const Dofs& dofs, const std::vector<Selection>& items, const Rule& rule,
                 Strategy strategy)
      : dofs_(dofs),
        strategy_(strategy == Strategy::automatic ? Strategy::patches : strategy),
        plans_(make_plans(dofs, items, rule_points(rule))) {}

 private:
  friend struct AssemblerAccess;

  // Calls `use(k, kernels)` with the routine's kernels for each plan k. If a Ke that is declared
  // `symmetric` is not, the assembly has to be repeated. Only a call that overwrites can be
  // repeated, so only such a call exploits the symmetry.
  template <Output O, bool Overwrite, bool Lanes, class T, class Routine, class Use>
  void for_each_plan(const Routine& routine, [[maybe_unused]] const Use& use) const {
    using Elements = detail::Elements<Dofs, Rule, T, D>;
    [[maybe_unused]] const Reads reads = reads_of(plans_, routine);
    if constexpr (!is_scalar_type<T>) {
      return;  // CheckedScalar has given the error
    } else if constexpr (has_signature<O, Routine, typename Elements::Tabulated>()) {
      const auto step = [&](std::size_t k, bool mirror) {
        Elements::visit(*plans_[k], [&](auto element) {
          using E = typename decltype(element)::type;
          using Staged = decltype(Elements::template staged<E>());
          const bool once = may_write<E, O>(*plans_[k], routine);
          auto kernels =
              make_kernels<E, Staged, O, Lanes, Overwrite>(*plans_[k], routine, mirror, once);
          kernels.once = once;
          use(k, kernels);
        });
      };
      if (O == Output::vector && avoids_waiting && are_verified(plans_)) {
        return overlap(plans_, reads, [&](std::size_t k) { step(k, true); });
      }
      run_plans(
          plans_, reads, [&](std::size_t k) { step(k, true); },
          [&](std::size_t k) { step(k, false); });
    }
  }

  template <Output O, bool Overwrite, bool Lanes = on_gpu, class Routine, class T>
  void run(const Routine& routine, CsrMatrix<T>* K, Vector<T>* f) const {
    if constexpr (requires { routine.at_global_unknowns(); }) {
      routine.assemble_border(*this, O != Output::vector, O != Output::matrix, Overwrite);
      run_routine<O, Overwrite, Lanes>(routine.at_global_unknowns(), K, f);
    } else {
      run_routine<O, Overwrite, Lanes>(routine, K, f);
    }
  }

  template <Output O, bool Overwrite, bool Lanes, class Routine, class T>
  void run_routine(const Routine& routine, CsrMatrix<T>* K, Vector<T>* f) const {
    if (f != nullptr) require_same_map(dofs_.map(), f->map(), "the assembler and f");
    // A routine that reads its own target must see the old values, so the sums go to a copy.
    if (f != nullptr && holds_view_of(routine, *f)) {
      Vector<T> result = *f;
      run<O, Overwrite, Lanes>(routine, K, &result);
      *f = result;
      return;
    }
    if (K != nullptr && holds_view_of(routine, *K)) {
      CsrMatrix<T> result = *K;
      run<O, Overwrite, Lanes>(routine, &result, f);
      *K = result;
      return;
    }
    Target<T> target;
    // Adding to a load that already has the lifting of the Dirichlet values keeps that state.
    const bool lifted = !Overwrite && f != nullptr && is_lifted_here(*f);
    if (f != nullptr) target.vector = f->view().data;
    if (K != nullptr) {
      for (const auto& plan : plans_) plan->bind(K->pattern());
      auto& mark = MatrixAccess::mark(*K);
      mark = {Overwrite ? nullptr : mark.applied, !Overwrite};
      target.rows = plans_[0]->rows();
      target.matrix = K->view().values;
      target.n_entries = K->pattern()->nnz();
    }
    for_each_plan<O, Overwrite, Lanes, T>(routine, [&](std::size_t k, const Kernels<T>& kernels) {
      target.overwrite = Overwrite && k == 0;
      assemble_with(strategy_, Lanes, *plans_[k], kernels, target);
    });
    if (f != nullptr) VectorAccess::origin(*f) = Origin{};
    if (lifted) mark_lifted(*f);
    AssemblyObserver::report(routine, K, f);
    // Within Newton's method, a second pass puts NaN into f wherever the energy is not finite.
    if constexpr (O != Output::matrix && requires { routine.energy_test(); }) {
      if (tests_energies) {
        run<Output::vector, false, Lanes>(routine.energy_test(),
                                          static_cast<CsrMatrix<T>*>(nullptr), f);
      }
    }
  }

  Dofs dofs_;
  Strategy strategy_;
  Plans plans_;
};

/// @cond
}  // namespace detail
/// @endcond

/// Assembles over all cells that have dofs, or over a list such as `grid.cell_set("copper")`. Each
/// constructor also takes a quadrature rule, a strategy, or both. A listed cell that does not exist
/// is an InputError.
/// @extends BasicAssembler
template <class Dofs, detail::IsRule Rule = DefaultQuadrature>
class Assembler : public detail::BasicAssembler<Dofs, Rule, detail::Domain::cells> {
  using Base = detail::BasicAssembler<Dofs, Rule, detail::Domain::cells>;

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

/// Assembles over a list of facets, or over a facet set or a node set that is given by name. The
/// routine gets all the shape functions of each facet's cell, at quadrature points on the facet. A
/// facet or a set that does not exist is an InputError.
/// @extends BasicAssembler
template <class Dofs, detail::IsRule Rule = DefaultQuadrature>
class FacetAssembler : public detail::BasicAssembler<Dofs, Rule, detail::Domain::facets> {
  using Base = detail::BasicAssembler<Dofs, Rule, detail::Domain::facets>;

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

/// Assembles over all interior facets, or over a list of them. The routine gets the shape functions
/// of both cells. The side called *here* is the lower-numbered cell, or the cell that the list
/// names. A listed facet on the boundary is an InputError. The matrix must be allocated with
/// `Coupling{.interfaces = true}`.
/// @extends BasicAssembler
template <class Dofs, detail::IsRule Rule = DefaultQuadrature>
class InterfaceAssembler : public detail::BasicAssembler<Dofs, Rule, detail::Domain::interfaces> {
  using Base = detail::BasicAssembler<Dofs, Rule, detail::Domain::interfaces>;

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
