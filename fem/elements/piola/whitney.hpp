#pragma once

// The lowest-order edge element on straight tetrahedra, by Whitney's formulas, so that a cell fits
// in a lane's registers.

#include "cementite/fem/elements/tables/tabulated.hpp"

namespace cementite::detail {

/// The function of the edge from vertex a to b is λ_a ∇λ_b - λ_b ∇λ_a, with the barycentric
/// coordinates λ. The rule comes from tables, as for an IsoparametricElement.
template <class T>
struct WhitneyElement {
  using Scalar = T;
  static constexpr bool tabulated = false, on_facet = false, on_interface = false;
  static constexpr int dim = 3, n_fields = 1, n_nodes = 6, n_dofs = 6;

  /// The field's nodes are the midpoints of the edges, and the first four determine the cell.
  static constexpr int n_geometry_nodes = 4;

  template <int F>
  struct Field {
    static_assert(F == 0, "the dof handler has no field of this number");
    static constexpr int n_components = 1, n_nodes = 6, first_node = 0, first_dof = 0;
    static constexpr Piola piola = Piola::covariant;
  };

  CEMENTITE_INLINE static Index first_dof(const Index*, Index node) { return node; }

  class Points {
   public:
    CEMENTITE_INLINE Points(const CellTables<3, T>& tables, int n_points,
                            const Array<Vec<3>, 4>& midpoints, Orientations orientations)
        : barycentric_(tables.geometry),
          weights_(tables.weights),
          n_points_(n_points),
          orientations_(orientations) {
      const Vec<3> a = midpoints[1] - midpoints[2], b = midpoints[1] - midpoints[0];
      const Vec<3> vertices[] = {{}, 2 * a, 2 * b, 2 * (midpoints[3] - midpoints[0] + a)};
      origin_ = precision_cast<T>(midpoints[0] - a);
      geometry_ = Geometry<Tetrahedron, T>(vertices);
    }

    [[nodiscard]] CEMENTITE_INLINE int size() const { return n_points_; }

    class Source {
     public:
      CEMENTITE_INLINE Source(const Points& points, int, int q, RoutineStatus& status) {
        const Mapping<3, T> mapping = points.geometry_.mapping({});
        const Tensor<3, 3, T>& inverse = mapping.to_reference;
        const Vec<3, T> slopes[] = {-(inverse[0] + inverse[1] + inverse[2]), inverse[0], inverse[1],
                                    inverse[2]};
        T lambda[4];
        CEMENTITE_UNROLL
        for (int v = 0; v < 4; ++v) lambda[v] = static_cast<T>((points.barycentric_ + q)[v].value);
        position_ = points.origin_ + points.geometry_.position({lambda[1], lambda[2], lambda[3]});
        measure_ = mapping.det * static_cast<T>(points.weights_[q]);
        status.inverted = status.inverted || !(mapping.det > 0);
        CEMENTITE_UNROLL
        for (int e = 0; e < 6; ++e) {
          const int a = e % 3, b = e < 3 ? (e + 1) % 3 : 3;
          const T sign = (points.orientations_ >> e & 1) != 0 ? -1 : 1;
          jets_[e] = {sign * lambda[a] * slopes[b] - sign * lambda[b] * slopes[a],
                      2 * sign * cross(slopes[a], slopes[b])};
        }
      }

      [[nodiscard]] CEMENTITE_INLINE T measure() const { return measure_; }
      [[nodiscard]] CEMENTITE_INLINE Vec<3, T> position() const { return position_; }

      template <Piola>
      [[nodiscard]] CEMENTITE_INLINE VectorJet<3, T> vector(int node) const {
        return jets_[node];
      }

     private:
      T measure_;
      Vec<3, T> position_;
      VectorJet<3, T> jets_[6];
    };

   private:
    TableRow<3, double> barycentric_;
    const double* weights_;
    int n_points_;
    Orientations orientations_;
    Vec<3, T> origin_;
    Geometry<Tetrahedron, T> geometry_;  // relative to the origin
  };
};

}  // namespace cementite::detail
