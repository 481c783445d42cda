#pragma once

#include <utility>

#include "assembly/form.hpp"
#include "assembly/rig.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "support/test.hpp"

namespace cementite::test {

using detail::Output;

std::optional<Batches> host_batches(detail::AssemblyPlan& plan, int batch_size);
Steps host_steps(detail::AssemblyPlan& plan, Index nodes_per_patch);

template <class T>
std::vector<double> widen(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

template <class Routine, Output O, bool OnFacets, class Cell, class... Interpolations>
class CompiledRig final : public Rig {
  using T = typename Routine::Scalar;
  using Dofs = DofHandler<Grid<Cell>, Interpolations...>;
  using Own = std::conditional_t<OnFacets, FacetAssembler<Dofs>, Assembler<Dofs>>;
  using Access = detail::AssemblerAccess;

 public:
  CompiledRig(const MeshData& mesh, bool first_visit)
      : grid_(context(), mesh),
        dofs_(number(first_visit ? DofOrder::first_visit : DofOrder::local)),
        K_(allocate_matrix<T>(dofs_)),
        f_(dofs_.map()),
        w_(dofs_.map()) {
    std::vector<T> w(w_.size());
    for (Index dof = 0; dof < w_.size(); ++dof) w[dof] = static_cast<T>(state_entry(dof));
    w_ = Vector<T>(dofs_.map(), w);
  }

  static std::unique_ptr<Rig> make(const MeshData& mesh, bool first_visit) {
    return std::make_unique<CompiledRig>(mesh, first_visit);
  }

  [[nodiscard]] std::vector<Index> cell_dofs() const override { return dofs_.cell_dofs(); }

  void move_nodes(const std::function<void(double*)>& move) override {
    grid_.transform_coordinates([&](Vec<Cell::dim> x) {
      move(x.components);
      return x;
    });
  }

  void allocate(Storage storage) override {
    K_ = storage == Storage::blocks         ? allocate_block_matrix<T>(dofs_)
         : storage == Storage::wide_offsets ? allocate_matrix<T, GlobalIndex>(dofs_)
                                            : allocate_matrix<T>(dofs_);
  }

  void fill(double value) override {
    K_.fill(static_cast<T>(value));
    f_.fill(static_cast<T>(value));
  }

  [[nodiscard]] System system() const override {
    const HostCsr<T> K = K_.to_host();
    return {K.offsets, K.columns, widen(K.values), widen(f_.to_host())};
  }

  void prepare(const Settings& settings) override {
    settings_ = settings;
    stored_.reset();
    assembler_.emplace(new_assembler(dofs_));
    if constexpr (!OnFacets) history_.emplace(*assembler_);
    detail::AssemblyPlan& plan = *Access::plans(*assembler_)[0];
    if (settings.buffer_limit > 0) plan.chosen_buffer_limit = settings.buffer_limit;
    plan.assumed_dependence =
        settings.speculative ? detail::Dependence::matrix : detail::Dependence::none;
  }

  void run(bool overwrite) override { run(K_, f_, overwrite); }

  void commit() override { history_->commit(); }

  [[nodiscard]] std::vector<double> history() const override {
    std::vector<double> values;
    for (const Vec<2>& pair : history_->to_host()) values.insert(values.end(), {pair[0], pair[1]});
    return values;
  }

  Stored store() override {
    if constexpr (O == Output::both) {
      if (stored_) {
        assembler_->assemble(routine(), *stored_, f_);
      } else {
        stored_.emplace(assembler_->element_matrices(routine(), f_));
      }
    }
    Vector<T> product = w_;  // not zero, since apply must overwrite it
    stored_->apply(w_, product);
    return {widen(stored_->host_matrices()), widen(stored_->host_vectors()),
            widen(stored_->diagonal().to_host()), widen(product.to_host())};
  }

  void run_into(Foreign what) override {
    const Dofs other = number(DofOrder::local);
    auto K = allocate_matrix<T>(what == Foreign::matrix ? other : dofs_);
    auto f = allocate_vector<T>(what == Foreign::vector ? other : dofs_);
    if (what != Foreign::element_matrices) return run(K, f, true);
    if constexpr (O == Output::both) new_assembler(dofs_).assemble(routine(), *stored_, f);
  }

  [[nodiscard]] std::optional<Batches> batches(int batch_size) const override {
    return host_batches(*Access::plans(*assembler_)[0], batch_size);
  }

  [[nodiscard]] Steps steps(Index nodes_per_patch) const override {
    return host_steps(*Access::plans(*assembler_)[0], nodes_per_patch);
  }

 private:
  [[nodiscard]] Dofs number(DofOrder order) const {
    int count = 0;
    const auto next_name = [&] { return std::to_string(count++); };
    return Dofs{grid_, order, Field<Interpolations>{next_name(), {}}...};
  }

  [[nodiscard]] Own new_assembler(const Dofs& dofs) const {
    if constexpr (OnFacets) {
      return Own(dofs, *settings_.items, settings_.strategy);
    } else {
      if (!settings_.items) return Own(dofs, settings_.strategy);
      std::vector<Index> cells;
      for (const FacetIndex& item : *settings_.items) cells.push_back(item.cell);
      return Own(dofs, cells, settings_.strategy);
    }
  }

  Routine routine() {
    Routine result;
    result.w = std::as_const(w_).view();
    if (history_) result.history = history_->view();
    return result;
  }

  void run(CsrMatrix<T>& K, Vector<T>& f, bool overwrite) {
    const auto call = [&](auto&... targets) {
      if (overwrite) return assembler_->assemble(routine(), targets...);
      assembler_->add(routine(), targets...);
    };
    if (settings_.lanes) {
      Access::run<O, true>(*assembler_, routine(), O == Output::vector ? nullptr : &K,
                           O == Output::matrix ? nullptr : &f, overwrite);
    } else if constexpr (O == Output::both) {
      call(K, f);
    } else if constexpr (O == Output::matrix) {
      call(K);
    } else {
      call(f);
    }
  }

  Grid<Cell> grid_;
  Dofs dofs_;
  CsrMatrix<T> K_;
  Vector<T> f_;
  Vector<T> w_;
  Settings settings_;
  std::optional<Own> assembler_;
  std::optional<PointData<Vec<2>>> history_;
  std::optional<ElementMatrices<T>> stored_;
};

template <class Routine, class Cell, Output O = Output::both, bool OnFacets = false,
          class... Interpolations>
Case make_case(const std::string& name, const std::vector<Index>& counts, Interpolations...) {
  return {name,
          counts,
          {Cell::shape,
           {{Interpolations::order, Interpolations::n_components}...},
           OnFacets,
           Routine::symmetric,
           std::is_same_v<Routine, Condensed>},
          std::is_same_v<typename Routine::Scalar, float>,
          O != Output::vector,
          O != Output::matrix,
          CompiledRig<Routine, O, OnFacets, Cell, Interpolations...>::make};
}

using General = Form<double, false>;
using Symmetric = Form<double, true>;

}  // namespace cementite::test
