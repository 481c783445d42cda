#pragma once

// Tabulated elements: their shape functions are read from the tables of tables.hpp, and their sizes
// are known only at run time. detail/element.hpp has the compile-time counterpart.

#include "cementite/fem/elements/detail/point.hpp"
#include "cementite/fem/elements/piola/vector_basis.hpp"
#include "cementite/fem/elements/tables/tables.hpp"

namespace cementite::detail {

/// What a routine integrates over. An interface is an interior facet, with both its cells.
enum class Domain { cells, facets, interfaces };

/// What a kernel knows at compile time of a field of a tabulated element.
template <int Components, Piola P = Piola::none>
struct FieldType {
  static constexpr int n_components = Components;
  static constexpr Piola piola = P;
  static constexpr int max_nodes =
      P == Piola::none ? max_nodes_per_field : max_nodes_per_vector_field;
};

/// What a kernel knows at compile time of a tabulated element: the dimension of space, the number
/// type, the domain, and the FieldType of each field.
template <int Dim, class T, Domain D, class... Fields>
struct TabulatedElement {
  using Scalar = T;
  static constexpr bool tabulated = true;
  static constexpr bool on_facet = D != Domain::cells;
  static constexpr bool on_interface = D == Domain::interfaces;
  static constexpr int dim = Dim;
  static constexpr int n_fields = sizeof...(Fields);
  static constexpr int n_cells = on_interface ? 2 : 1;
  static constexpr int n_components = (Fields::n_components + ...);
  static constexpr int max_nodes = n_cells * (Fields::max_nodes + ...);
  static constexpr int max_dofs = n_cells * ((Fields::max_nodes * Fields::n_components) + ...);

  /// Whether there is an edge or a face element among the fields.
  static constexpr bool has_piola = ((Fields::piola != Piola::none) || ...);

  /// The most numbers that mapping a shape function to a point gives.
  static constexpr int node_numbers =
      std::max({Dim + (Fields::piola == Piola::none ? 0 : derivative_size<Fields::piola, Dim>)...});

  template <int F>
  struct Field {
    static_assert(F >= 0 && F < n_fields, "the dof handler has no field of this number");
    static constexpr int components_before = sum_of_first(F, Fields::n_components...);
    static constexpr int n_components =
        sum_of_first(F + 1, Fields::n_components...) - components_before;
    static constexpr auto piola =
        static_cast<Piola>(sum_of_first(F + 1, static_cast<int>(Fields::piola)...) -
                           sum_of_first(F, static_cast<int>(Fields::piola)...));
  };

  CEMENTITE_INLINE static Index first_dof(const Index* first_dofs, Index node) {
    return n_fields == 1 ? node * Field<0>::n_components : first_dofs[node];
  }
};

/// A tabulated element that stands in for a compiled one, and so keeps its sizes as constants.
template <class Tabulated, int Dofs, int Points>
struct SizedElement : Tabulated {
  static constexpr int n_dofs = Dofs;
  static constexpr int n_points = Points;
};

/// The offsets of each field among an item's local nodes and dofs. The last entries are the totals.
template <int Fields>
struct ItemLayout {
  int first_node[Fields + 1] = {};
  int first_dof[Fields + 1] = {};
};

/// The CellContext of a tabulated element. On an interface, `neighbor` is the cell *there*, and
/// `neighbor_side` selects that cell's rows in the tables.
template <class E>
requires(E::tabulated) struct CellContext<E> {
  static constexpr bool on_facet = E::on_facet;

  const Index* id = nullptr;
  const Index* nodes = nullptr;
  const Index* first_dofs = nullptr;
  int side = 0;
  bool primary = true;
  Index neighbor = 0;
  int neighbor_side = 0;
  ItemLayout<E::n_fields> layout;
  const DerivativeTables* derivatives = nullptr;

  template <int F>
  [[nodiscard]] CEMENTITE_INLINE FieldSpan field() const {
    const int first = F == 0 ? 0 : layout.first_node[F];
    return {first, layout.first_node[F + 1] - first, F == 0 ? 0 : layout.first_dof[F]};
  }
  [[nodiscard]] CEMENTITE_INLINE int n_dofs() const { return layout.first_dof[E::n_fields]; }
  [[nodiscard]] CEMENTITE_INLINE Index first_dof(int node) const {
    return E::first_dof(first_dofs, nodes[node]);
  }
};

/// How many functions a lane loads from a table at once, to overlap the latency of the loads.
inline constexpr int table_batch = on_gpu ? 5 : 1;

/// One row of a table that `tabulate` has written: all functions at one point.
template <int Dim, class T>
struct TableRow {
  struct alignas(2 * sizeof(T)) Pair {
    T numbers[2];
  };

  const Pair* first = nullptr;
  int n_rows = 0;

  TableRow() = default;
  CEMENTITE_INLINE TableRow(const void* table, int rows)
      : first(static_cast<const Pair*>(table)), n_rows(rows) {}

  /// The row that lies `rows` further on.
  [[nodiscard]] CEMENTITE_INLINE TableRow operator+(int rows) const {
    return {first + rows, n_rows};
  }

  struct Entry {
    T value;
    Vec<Dim, T> gradient;  ///< in reference coordinates
  };

  [[nodiscard]] CEMENTITE_INLINE Entry operator[](int node) const {
    const Pair pairs[] = {pair(2 * node), pair(2 * node + 1)};
    Entry entry{pairs[1].numbers[1], {}};
    CEMENTITE_UNROLL
    for (int d = 0; d < Dim; ++d) entry.gradient[d] = pairs[d / 2].numbers[d % 2];
    return entry;
  }

  /// A function of a table that VectorBasis::tabulate has written, by its signed number.
  [[nodiscard]] CEMENTITE_INLINE VectorJet<Dim, T> vector(int function) const {
    const T sign = function < 0 ? -1 : 1;
    const int at = 3 * (function < 0 ? -function : function);
    const Pair pairs[] = {pair(at), pair(at + 1), pair(at + 2)};
    VectorJet<Dim, T> jet{};
    CEMENTITE_UNROLL
    for (int d = 0; d < Dim; ++d) {
      jet.value[d] = sign * pairs[d / 2].numbers[d % 2];
      jet.derivative[d] = sign * pairs[(d + 3) / 2].numbers[(d + 3) % 2];
    }
    return jet;
  }

 private:
  [[nodiscard]] CEMENTITE_INLINE Pair pair(int k) const {
    const int offset = k * n_rows;
    return first[offset];
  }
};

/// The vector shape functions of one cell at one point, by the item's local node.
template <int Dim, class T>
struct VectorRow {
  TableRow<Dim, T> functions;
  const OrientedNode* nodes = nullptr;
  Orientations orientations = 0;

  [[nodiscard]] CEMENTITE_INLINE VectorJet<Dim, T> operator[](int node) const {
    return functions.vector(function_of(nodes[node], orientations));
  }
};

/// The tables of an item's cell, or of one of the two cells of an interface. Point q of a side is
/// the row `side * n_points + q`.
template <int Dim, class T>
struct CellTables {
  TableRow<Dim, T> functions;      ///< the fields' shape functions, by the item's local node
  TableRow<Dim, double> geometry;  ///< the shape functions that map the cell
  int n_geometry_nodes = 0;
  int cell_dim = Dim;
  const T* values = nullptr;        ///< [row][function]: the values alone, contiguous for tiles
  const double* weights = nullptr;  ///< [point]
  const double* normals = nullptr;  ///< [side][3]
  TableRow<Dim, T> vectors = {};    ///< the functions of the edge and face elements
  const OrientedNode* oriented_nodes = nullptr;  ///< [item's local node]

  /// Maps point q of a side. `nodes` holds the position of the cell's first node and then the
  /// offsets of the other nodes from it, which avoids cancellation in a small cell far from the
  /// origin. A nonzero `Nodes` is the number of nodes, of a cell that has the dimension of space.
  template <bool OnFacet, int Nodes = 0>
  [[nodiscard]] CEMENTITE_INLINE PointGeometry<Dim, T> map(const Vec<Dim>* nodes, int row, int side,
                                                           int q) const {
    const TableRow<Dim, double> at = geometry + row;
    Vec<Dim> offset{};
    Tensor<Dim, Dim> tangents{};
    const auto add = [&](int n, const Vec<Dim> x) {
      const auto function = at[n];
      offset += function.value * x;
      tangents += outer(function.gradient, x);
    };
    if constexpr (Nodes > 0) {
      repeat<Nodes - 1, true>([&](int n) { add(n + 1, nodes[n + 1]); });
    } else {
      // The last batch may reach into the table's padding, which adds zeros.
      for (int n = 1; n < n_geometry_nodes; n += table_batch) {
        repeat<table_batch, true>(
            [&](int m) { add(n + m, nodes[min(n + m, n_geometry_nodes - 1)]); });
      }
    }
    Vec<Dim> normal{};
    for (int d = 0; d < Dim && OnFacet; ++d) normal[d] = normals[3 * side + d];
    return map_point<T, OnFacet>(nodes[0] + offset, invert(tangents, Nodes > 0 ? Dim : cell_dim),
                                 weights[q], normal);
  }
};

/// The source of a Point that reads tables. `Points` gives the geometry and the table row of a
/// point in cell 0, or in cell 1 of an interface. On an interface, each cell's table is 0 for the
/// other cell's nodes.
///
/// With `Cached`, the constructor maps all gradients once, which pays when a matrix is assembled.
/// The cache belongs to the cell, because nvcc would copy it along with the point. It holds only
/// the latest point, so an earlier point that is still in use maps its gradients again.
template <int Dim, class T, bool Cached>
class TabulatedSource {
  using Vector = Vec<Dim, T>;

 public:
  template <class Points>
  CEMENTITE_INLINE TabulatedSource(const Points& points, int, int q, RoutineStatus& status,
                                   int cell = 0)
      : geometry_(points.geometry(q, cell)), row_(points.row(q, cell)), q_(q) {
    status.inverted = status.inverted || (cell == 0 && !geometry_.valid);
    if constexpr (Cached) {
      cache_ = points.cache(cell);
      cached_point_ = &points.cached_points[cell];
      *cached_point_ = q_;
      for (int n = 0; n < points.n_nodes(); ++n) cache_[n] = mapped(n);
    }
  }

  [[nodiscard]] CEMENTITE_INLINE T measure() const { return geometry_.measure; }
  [[nodiscard]] CEMENTITE_INLINE Vector position() const { return geometry_.position; }
  [[nodiscard]] CEMENTITE_INLINE Vector normal() const { return geometry_.normal; }

  template <Role>
  [[nodiscard]] CEMENTITE_INLINE T value(int node) const {
    return row_[node].value;
  }
  template <Role>
  [[nodiscard]] CEMENTITE_INLINE Vector gradient(int node) const {
    if constexpr (Cached) {
      if (is_cached()) return cache_[node];
    }
    return mapped(node);
  }

 protected:
  [[nodiscard]] CEMENTITE_INLINE bool is_cached() const { return *cached_point_ == q_; }
  [[nodiscard]] CEMENTITE_INLINE const Tensor<Dim, Dim, T>& to_reference() const {
    return geometry_.to_reference;
  }

 private:
  [[nodiscard]] CEMENTITE_INLINE Vector mapped(int node) const {
    return dot(row_[node].gradient, geometry_.to_reference);
  }

  PointGeometry<Dim, T> geometry_;
  TableRow<Dim, T> row_;
  int q_;
  Vector* cache_ = nullptr;
  int* cached_point_ = nullptr;
};

/// The TabulatedSource of an element E that has edge or face fields. It caches their functions as
/// it does the gradients.
template <class E, bool Cached>
class PiolaSource : public TabulatedSource<E::dim, typename E::Scalar, Cached> {
  using T = typename E::Scalar;

 public:
  template <class Points>
  CEMENTITE_INLINE PiolaSource(const Points& points, int side, int q, RoutineStatus& status,
                               int cell = 0)
      : TabulatedSource<E::dim, T, Cached>(points, side, q, status, cell),
        vectors_(points.vector_row(q, cell)) {
    if constexpr (Cached) {
      jets_ = points.vector_cache(cell);
      fill_cache<0>(points.context.layout);
    }
  }

  template <Piola P>
  [[nodiscard]] CEMENTITE_INLINE VectorJet<E::dim, T> vector(int node) const {
    if constexpr (Cached) {
      if (this->is_cached()) return jets_[node];
    }
    return piola_map<P>(vectors_[node], this->to_reference());
  }

 private:
  template <int F>
  CEMENTITE_INLINE void fill_cache(const ItemLayout<E::n_fields>& layout) {
    constexpr Piola piola = E::template Field<F>::piola;
    if constexpr (piola != Piola::none) {
      const Tensor<E::dim, E::dim, T> inverse = this->to_reference();
      for (int n = layout.first_node[F]; n < layout.first_node[F + 1]; ++n) {
        jets_[n] = piola_map<piola>(vectors_[n], inverse);
      }
    }
    if constexpr (F + 1 < E::n_fields) fill_cache<F + 1>(layout);
  }

  VectorRow<E::dim, T> vectors_;
  VectorJet<E::dim, T>* jets_ = nullptr;
};

/// One scalar field whose N shape functions also map the cell, as on linear wedges and curved
/// quadratic triangles. The functions come from tables, but N is a constant, so a cell fits in a
/// lane's registers whatever the rule.
template <int Dim, class T, int N>
struct IsoparametricElement {
  using Scalar = T;
  static constexpr bool tabulated = false, on_facet = false, on_interface = false;
  static constexpr int dim = Dim, n_fields = 1, n_nodes = N, n_geometry_nodes = N, n_dofs = N;

  template <int F>
  struct Field {
    static_assert(F == 0, "the dof handler has no field of this number");
    static constexpr int n_components = 1, n_nodes = N, first_node = 0, first_dof = 0;
    static constexpr Piola piola = Piola::none;
  };

  CEMENTITE_INLINE static Index first_dof(const Index*, Index node) { return node; }

  struct Points {
    CellTables<Dim, T> tables;
    int n_points;
    Array<Vec<Dim>, N> nodes;  ///< see CellTables::map

    [[nodiscard]] CEMENTITE_INLINE int size() const { return n_points; }
    [[nodiscard]] CEMENTITE_INLINE PointGeometry<Dim, T> geometry(int q, int) const {
      return tables.template map<false, N>(nodes.entries, q, 0, q);
    }
    [[nodiscard]] CEMENTITE_INLINE TableRow<Dim, T> row(int q, int) const {
      if constexpr (std::is_same_v<T, double>) {
        return tables.geometry + q;  // the same functions, so the compiler loads them once
      } else {
        return tables.functions + q;
      }
    }

    /// Maps all functions up front. That keeps the routine's loops small enough for nvcc to unroll.
    class Source : public TabulatedSource<Dim, T, false> {
      using Base = TabulatedSource<Dim, T, false>;

     public:
      CEMENTITE_INLINE Source(const Points& points, int side, int q, RoutineStatus& status)
          : Base(points, side, q, status) {
        CEMENTITE_UNROLL
        for (int n = 0; n < N; ++n) {
          values_[n] = Base::template value<test>(n);
          gradients_[n] = Base::template gradient<test>(n);
        }
      }

      template <Role>
      [[nodiscard]] CEMENTITE_INLINE T value(int node) const {
        return values_[node];
      }
      template <Role>
      [[nodiscard]] CEMENTITE_INLINE Vec<Dim, T> gradient(int node) const {
        return gradients_[node];
      }

     private:
      T values_[N];
      Vec<Dim, T> gradients_[N];
    };
  };
};

}  // namespace cementite::detail
