#pragma once

// Fields have units of their own, so sizes and errors are measured field by field. All ranks call
// these together.

#include <cstdint>
#include <string>
#include <vector>

#include "cementite/fem/linalg/dense_matrix.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite::detail {

/// Of one field's entries.
struct Extent {
  double magnitude = 0;  ///< the largest
  double range =
      0;  ///< the highest less the lowest, which no offset changes; of a vector, its magnitude
};
using Extents = std::vector<Extent>;

/// Which field each row belongs to. The components of a field that is not a vector in space count
/// as fields, and a map with no dof handler has one.
class FieldRows {
 public:
  /// The rows that `prescribed` marks, on the device, belong to no field. It may be null.
  FieldRows(const std::shared_ptr<const IndexMap>& map, const std::uint8_t* prescribed);

  /// The fields that a map has, for no work on the device.
  static int count_in(const std::shared_ptr<const IndexMap>& map);

  [[nodiscard]] int count() const { return static_cast<int>(fields_.size()); }

  /// As in "field 'p'".
  [[nodiscard]] const std::string& name(int k) const { return fields_[k].name; }
  [[nodiscard]] bool is_vector(int k) const { return fields_[k].is_vector; }

  /// [owned row]: its field, or `none`.
  [[nodiscard]] const std::uint8_t* numbers() const { return numbers_.data(); }
  static constexpr int none = 255;

  template <class T>
  [[nodiscard]] Extents extents(const Vector<T>& x) const;
  template <class T>
  [[nodiscard]] std::vector<double> norms(const Vector<T>& x) const;

  /// The largest ratio of two magnitudes in one field, zeros apart.
  template <class T>
  [[nodiscard]] double contrast(const Vector<T>& x) const;

  /// Multiplies each field of x by its factor, and zeroes the other rows.
  template <class T>
  void scale(const std::vector<double>& factors, Vector<T>& x) const;

  /// Gives each field one value, and the other rows 0.
  template <class T>
  void fill(const std::vector<double>& values, Vector<T>& x) const {
    x.fill(1);
    scale(values, x);
  }

  /// (k, l): the size of the terms that a typical row of field k has in the columns of field l.
  template <class T>
  [[nodiscard]] DenseMatrix block_sizes(const LinearOperator<T>& K) const;

 private:
  struct Field {
    std::string name;
    bool is_vector;
  };

  std::shared_ptr<const IndexMap> map_;  // first: it keeps Kokkos alive for the array
  std::vector<Field> fields_;
  DeviceArray<std::uint8_t> numbers_;
};

/// Makes `terms` about the size of the terms that add up to each entry of K x. Rounding is relative
/// to those. It needs no entries: random factors in x, which it spoils, keep them from cancelling.
template <class T>
void size_terms(const LinearOperator<T>& K, Vector<T>& x, Vector<T>& terms);

/// What errors are measured against. A field that is constant or zero has no size of its own, so
/// its range counts as at least a small share of its magnitude, and that as a small share of what
/// would weigh as much as the other fields' terms. `blocks` may be empty.
template <class T>
Extents with_floors(Extents sizes, const DenseMatrix& blocks = {});

/// The magnitude at which field k's terms would weigh as much as those of a field it is coupled to.
double natural_magnitude(int k, const Extents& sizes, const DenseMatrix& blocks);

/// The larger of the two ratios, where 0 / 0 is 0.
double relative(const Extent& error, const Extent& size);

struct FieldError {
  double error = 0;  ///< relative
  int field = 0;
};

FieldError worst_field(const Extents& errors, const Extents& sizes);

}  // namespace cementite::detail
