#pragma once

// Sizes and errors of vectors, measured field by field, since each field has its own units. The
// functions that measure a vector or an operator are collective.

#include <cstdint>
#include <string>
#include <vector>

#include "cementite/fem/linalg/dense_matrix.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite::detail {

/// The size of one field's entries.
struct Extent {
  double magnitude = 0;  ///< the largest absolute value
  double range = 0;  ///< maximum - minimum, which ignores an offset; for a vector field, magnitude
};
using Extents = std::vector<Extent>;  ///< [field]

/// Maps each row to its field. Each component of a field that is not a spatial vector counts as a
/// field of its own. An index map with no dof handler has one field.
class FieldRows {
 public:
  /// `prescribed` is a device array [owned row] that marks rows to leave out of all fields, or
  /// null.
  FieldRows(const std::shared_ptr<const IndexMap>& map, const std::uint8_t* prescribed);

  /// Returns the number of fields of a map, without any work on the device.
  static int count_in(const std::shared_ptr<const IndexMap>& map);

  [[nodiscard]] int count() const { return static_cast<int>(fields_.size()); }

  /// Returns a name for messages, such as "field 'p'".
  [[nodiscard]] const std::string& name(int k) const { return fields_[k].name; }
  [[nodiscard]] bool is_vector(int k) const { return fields_[k].is_vector; }

  /// Returns a device array [owned row] of field numbers, with `none` in the prescribed rows.
  [[nodiscard]] const std::uint8_t* numbers() const { return numbers_.data(); }
  static constexpr int none = 255;

  /// These return the extent and the 2-norm of each field of x.
  template <class T>
  [[nodiscard]] Extents extents(const Vector<T>& x) const;
  template <class T>
  [[nodiscard]] std::vector<double> norms(const Vector<T>& x) const;

  /// Returns the largest ratio of two nonzero magnitudes within one field.
  template <class T>
  [[nodiscard]] double contrast(const Vector<T>& x) const;

  /// Multiplies field k of x by factors[k], and zeroes the prescribed rows.
  template <class T>
  void scale(const std::vector<double>& factors, Vector<T>& x) const;

  /// Sets field k of x to values[k], and the prescribed rows to 0.
  template <class T>
  void fill(const std::vector<double>& values, Vector<T>& x) const {
    x.fill(1);
    scale(values, x);
  }

  /// Returns a matrix whose entry (k, l) is the size of the terms that a typical row of field k has
  /// in the columns of field l. It takes one product with K for each field.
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

/// Estimates terms = |K| |x|, the size of the terms of K x, to which rounding errors are
/// proportional. It needs no entries of K: it overwrites x with x times random factors of either
/// sign, which keep the terms from cancelling, and takes |K x|.
template <class T>
void estimate_term_sizes(const LinearOperator<T>& K, Vector<T>& x, Vector<T>& terms);

/// Returns the sizes that errors are measured against. A constant or zero field has no scale of its
/// own, so both members are raised to a small fraction (1e-5, or 1e-2 in float) of the field's
/// magnitude or of its `coupled_magnitude`, whichever is larger. `blocks` may be empty.
template <class T>
Extents with_floors(Extents sizes, const DenseMatrix& blocks = {});

/// Returns the magnitude at which field k's terms would be as large as those of a field that it is
/// coupled to.
double coupled_magnitude(int k, const Extents& sizes, const DenseMatrix& blocks);

/// Returns the relative error in the magnitude or in the range, whichever is larger; 0 / 0 is 0.
double relative(const Extent& error, const Extent& size);

struct FieldError {
  double error = 0;  ///< relative
  int field = 0;
};

/// Returns the field with the largest relative error.
FieldError worst_field(const Extents& errors, const Extents& sizes);

}  // namespace cementite::detail
