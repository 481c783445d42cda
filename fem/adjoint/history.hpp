#pragma once

// Point data through which the steps of a ReducedFunctional are differentiated.

#include "cementite/fem/adjoint/parameters.hpp"
#include "cementite/fem/assembly/point_data.hpp"

namespace cementite {

namespace detail {

/// Its own array has the adjoint of each stored number.
class HistoryState : public Subject {
 public:
  [[nodiscard]] const void* viewed() const final { return committed.data(); }

  virtual void commit() = 0;
  virtual void roll_back() = 0;

  int width = 0;
  DeviceArray<double> committed, initial;

 protected:
  /// Takes the storage of the point data, whose first half is committed.
  void adopt(const Context& context, const Lease& values) {
    width = static_cast<int>(values.entry_bytes() / sizeof(double));
    auto* first = static_cast<double*>(const_cast<void*>(values.data()));
    committed = DeviceArray<double>(first, values.size() / 2 * width);
    allocate_own(context, static_cast<GlobalIndex>(committed.size()));
    initial = clone(context.space(), own);
    copy_array(context.space(), initial, committed);
  }
};

template <class Value>
class TypedHistory final : public HistoryState {
 public:
  explicit TypedHistory(PointData<Value> given) : values(std::move(given)) {
    adopt(values.grid().context(), *AssemblyObserver::lease_of(view));
  }

  void commit() override { values.commit(); }
  void roll_back() override { values.roll_back(); }

  PointData<Value> values;
  PointDataView<Value> view = values.view();
};

}  // namespace detail

/// A number, a Vec or a tensor at each point of an assembler, which one step hands to the next. A
/// functional finds the histories that its terms hold, and resets, commits and restores them. A
/// copy refers to the same values.
template <detail::OfDoubles Value = double>
class History {
 public:
  class View {
   public:
    /// The value at the end of the last step. It may be in dual numbers.
    template <class Point>
    [[nodiscard]] CEMENTITE_INLINE auto committed(const Point& qp) const {
      if constexpr (detail::IsVaried<Point>) {
        if (variation_of(qp).subject == id_) variation_of(qp).place = place(qp);
      }
      return detail::as_subject(qp, id_, 0, values_.committed(qp));
    }

    /// Sets the value at the end of this step, from the dual numbers that computed it. Without a
    /// call, the value stays.
    template <class Point, class X>
    CEMENTITE_INLINE void store(const Point& qp, const X& x) const {
      static_assert(std::is_same_v<detail::WithEntries<X, double>, Value>,
                    "this is not of the history's type");
      if constexpr (detail::IsVaried<Point>) {
        static_assert(detail::dual_depth<detail::ScalarOf<X>> != 0,
                      "store dual numbers in a history; value_of would drop their derivatives");
        // The unchanged value is accounted for elsewhere, so only the change counts here.
        const auto old = committed(qp);
        double slope = 0;
        CEMENTITE_UNROLL
        for (int k = 0; k < detail::Entries<X>::size; ++k) {
          const double change = slope_of(detail::stored(x, k)) - slope_of(detail::stored(old, k));
          slope += adjoints_[place(qp) + k] * change;
        }
        variation_of(qp).store(id_, slope);
      } else {
        values_.store(qp, value_of(x));
      }
    }

   private:
    friend class History;
    explicit View(detail::TypedHistory<Value>& state)
        : values_(state.view),
          first_(state.committed.data()),
          adjoints_(state.own.data()),
          id_(state.id),
          hold_(state) {}

    template <class Point>
    [[nodiscard]] CEMENTITE_INLINE GlobalIndex place(const Point& qp) const {
      return reinterpret_cast<const double*>(&values_.committed(qp)) - first_;
    }

    // An energy's numbers have one more level of duals, along the adjoint.
    template <class S>
    CEMENTITE_INLINE static double slope_of(const S& x) {
      if constexpr (detail::dual_depth<S> == 1) {
        return x.derivative();
      } else {
        return x.value().derivative();
      }
    }

    PointDataView<Value> values_;
    const double *first_, *adjoints_;
    int id_;
    detail::ViewHold hold_;
  };

  /// Each evaluation starts with `initial` at all points.
  template <class Dofs, class Rule, detail::Domain D>
  explicit History(const detail::BasicAssembler<Dofs, Rule, D>& assembler,
                   const Value& initial = {})
      : state_(detail::make_subject<detail::TypedHistory<Value>>(
            PointData<Value>(assembler, initial))) {}

  /// The values after the last step of the latest evaluation.
  [[nodiscard]] const PointData<Value>& values() const { return state_->values; }
  [[nodiscard]] View view() const { return View(*state_); }

 private:
  std::shared_ptr<detail::TypedHistory<Value>> state_;
};

}  // namespace cementite
