#pragma once

// The parameters that terms read: numbers, cell data and fields. A term holds a parameter's
// `view()`, and reads it at a point. That gives plain numbers while a problem is solved, and dual
// numbers while it is differentiated, so keep the result in `auto`. A copy of a parameter refers to
// the same values.

#include <cstring>
#include <optional>

#include "cementite/fem/adjoint/detail/keyed_sums.hpp"
#include "cementite/fem/adjoint/detail/subject.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/post/field_view.hpp"

namespace cementite {

namespace detail {

template <class Value>
concept OfDoubles = std::same_as < ScalarOf<Value>,
double > ;

/// Part 0 owns the entries.
class NumberState final : public ParameterState {
 public:
  NumberState(const Context& context, int count);

  void set(const double* values);
  [[nodiscard]] std::vector<double> on_all_parts(const double* entries) const;

  [[nodiscard]] Index n_entries() const override;
  void read(double* entries) const override;
  void write(const double* entries) override;
  [[nodiscard]] Seed seed() const override;
  void collect(const DeviceArray<double>& sums, double* entries) const override;

  std::vector<double> numbers;

 private:
  Context context_;
};

template <class Value>
class CellState final : public ParameterState {
 public:
  static constexpr int width = Entries<Value>::size;

  explicit CellState(CellData<Value> given) : values(std::move(given)) {}

  [[nodiscard]] const void* viewed() const override { return view.values; }
  [[nodiscard]] Index n_entries() const override { return grid.n_owned_cells() * width; }

  void read(double* entries) const override {
    copy_numbers(grid.context(), entries, numbers_of(view), n_entries());
  }

  void write(const double* entries) override {
    copy_numbers(grid.context(), numbers_of(view), entries, n_entries());
    prepare();
  }

  void prepare() override { values.update_ghosts(); }
  [[nodiscard]] Seed seed() const override { return {Seed::cell, id, width, width}; }

  void collect(const DeviceArray<double>& sums, double* entries) const override {
    copy_numbers(grid.context(), entries, sums.data(), n_entries());
  }

  static double* numbers_of(const CellDataView<Value>& data) {
    return reinterpret_cast<double*>(data.values);
  }

  CellData<Value> values;
  GridBase grid = values.grid();
  CellDataView<Value> view = values.view();  ///< while it lives, assignments write in place
};

/// What a field and the coordinates have in common: their entries are the dofs of a handler.
class NodalState : public ParameterState {
 public:
  /// Throws an InputError unless the handler has one nodal field, with that many components.
  NodalState(const DofHandlerBase& handler, int n_components);

  [[nodiscard]] Vector<double> as_vector(const double* entries) const;

  [[nodiscard]] Index n_entries() const final { return dofs.map()->n_owned(); }
  [[nodiscard]] Seed seed() const override;
  void collect(const DeviceArray<double>& sums, double* entries) const final;
  void check(const DofHandlerBase& problem) const final;

  DofHandlerBase dofs;

 private:
  HeldFieldTables tables_;
  mutable std::optional<CellToDofSums> to_dofs_;
};

class FieldState final : public NodalState {
 public:
  using NodalState::NodalState;

  [[nodiscard]] const void* viewed() const override { return view.data; }
  void read(double* entries) const override;
  void write(const double* entries) override;

  Vector<double> values{dofs.map()};
  VectorView<double> view = values.view();  ///< while it lives, assignments write in place
};

}  // namespace detail

/// A number, a Vec or a tensor that is the same everywhere. All parts give it the same value.
template <detail::OfDoubles Value = double>
class NumberParameter {
 public:
  class View {
   public:
    template <class Point>
    CEMENTITE_INLINE auto operator()(const Point& qp) const {
      return detail::as_subject(qp, id_, 0, *value_);
    }

   private:
    friend class NumberParameter;
    explicit View(detail::Subject& state)
        : value_(reinterpret_cast<const Value*>(state.own.data())), id_(state.id), hold_(state) {}

    const Value* value_;
    int id_;
    detail::ViewHold hold_;
  };

  NumberParameter(const Context& context, const Value& value)
      : state_(detail::make_subject<detail::NumberState>(context, detail::Entries<Value>::size)) {
    set(value);
  }

  void set(const Value& value) { state_->set(reinterpret_cast<const double*>(&value)); }

  /// Throws an InputError during a gradient by this parameter, which would miss the dependence.
  [[nodiscard]] Value value() const {
    state_->refuse_host_read();
    return packed(state_->numbers);
  }

  [[nodiscard]] View view() const { return View(*state_); }

 private:
  friend struct detail::SubjectAccess;

  static Value packed(const std::vector<double>& numbers) {
    Value value{};
    std::memcpy(&value, numbers.data(), sizeof value);
    return value;
  }

  [[nodiscard]] Value values_from(const double* entries) const {
    return packed(state_->on_all_parts(entries));
  }

  std::shared_ptr<detail::NumberState> state_;
};

/// A number, a Vec or a tensor for each cell.
template <detail::OfDoubles Value = double>
class CellParameter {
 public:
  class View {
   public:
    template <class Point>
    CEMENTITE_INLINE auto operator()(const Point& qp) const {
      return detail::as_subject(qp, id_, 0, values_[*context_of(qp).id]);
    }

   private:
    friend class CellParameter;
    explicit View(detail::CellState<Value>& state)
        : values_(state.view), id_(state.id), hold_(state) {}

    CellDataView<const Value> values_;
    int id_;
    detail::ViewHold hold_;
  };

  explicit CellParameter(CellData<Value> values)
      : state_(detail::make_subject<detail::CellState<Value>>(std::move(values))) {}
  CellParameter(const GridBase& grid, const Value& value)
      : CellParameter(CellData<Value>(grid, value)) {}

  /// The values, which you may change or assign to.
  [[nodiscard]] CellData<Value>& values() const {
    state_->refuse_host_read();
    return state_->values;
  }

  [[nodiscard]] View view() const { return View(*state_); }

 private:
  friend struct detail::SubjectAccess;

  [[nodiscard]] CellData<Value> values_from(const double* entries) const {
    CellData<Value> result(state_->grid);
    detail::copy_numbers(state_->grid.context(), state_->numbers_of(result.view()), entries,
                         state_->n_entries());
    result.update_ghosts();
    return result;
  }

  std::shared_ptr<detail::CellState<Value>> state_;
};

/// The dofs of a nodal field with up to 9 components. It has a dof handler of its own, on the
/// problem's grid.
template <int Components = 1>
class FieldParameter {
  static_assert(Components <= 9, "a field parameter has at most 9 components");

 public:
  class View {
   public:
    /// The field's value.
    template <class Point>
    CEMENTITE_INLINE auto operator()(const Point& qp) const {
      return detail::as_subject(qp, id_, 0, qp.function_value(field_));
    }

    template <class Point>
    [[nodiscard]] CEMENTITE_INLINE auto gradient(const Point& qp) const {
      return detail::as_subject(qp, id_, Components, qp.function_gradient(field_));
    }

   private:
    friend class FieldParameter;
    explicit View(detail::FieldState& state)
        : field_(state.dofs, state.values, state.dofs.fields()[0].name),
          id_(state.id),
          hold_(state) {}

    FieldView<Components> field_;
    int id_;
    detail::ViewHold hold_;
  };

  /// Gives all dofs one value. Throws an InputError unless `dofs` has just one nodal field, with
  /// `Components` components.
  explicit FieldParameter(const DofHandlerBase& dofs, double value = 0)
      : state_(detail::make_subject<detail::FieldState>(dofs, Components)) {
    values().fill(value);
  }

  /// The dofs, which you may change or assign to.
  [[nodiscard]] Vector<double>& values() const {
    state_->refuse_host_read();
    return state_->values;
  }

  [[nodiscard]] View view() const { return View(*state_); }

 private:
  friend struct detail::SubjectAccess;

  [[nodiscard]] Vector<double> values_from(const double* entries) const {
    return state_->as_vector(entries);
  }

  std::shared_ptr<detail::FieldState> state_;
};

}  // namespace cementite
