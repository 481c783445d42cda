#pragma once

// Block Lanczos iteration with thick restarts, for an operator T that is self-adjoint in the inner
// product of a matrix W. The block is wider than the number of wanted eigenvalues, so that it finds
// every copy of a repeated one.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/multi_vector.hpp"

namespace cementite::detail {

struct LanczosProblem {
  const CsrMatrix<double>& W;
  std::string name;                 ///< of W, for messages
  const std::uint8_t* constrained;  ///< [dof], on the device: 1 where vectors are 0; may be null
  std::function<void(const Vector<double>& x, Vector<double>& Tx)> apply;

  /// Ranks an eigenvalue of T. The lowest ranks are wanted, and have to be those of the eigenvalues
  /// at the ends of the spectrum.
  std::function<double(double)> rank;
};

struct RitzPair {
  double value;
  double residual;  ///< |T x - value x| in W's norm, which bounds the error of the value
  double noise;     ///< the part of T x - value x that is due to rounding and inexact solves
};

class BlockLanczos {
 public:
  /// Starts from `width` random vectors.
  BlockLanczos(LanczosProblem problem, Index width);

  /// The `width` best Ritz pairs, by their rank.
  [[nodiscard]] const std::vector<RitzPair>& pairs() const { return pairs_; }

  /// Extends the basis by the residuals of the pairs that `is_active` selects.
  void step(const std::function<bool(const RitzPair&)>& is_active);

  /// Starts again from the Ritz vectors, after T has changed.
  void restart();

  /// Returns T x / value for the Ritz vectors x of the first `count` pairs. Unlike x, that is free
  /// of the rough parts of the random vectors.
  [[nodiscard]] MultiVector eigenvectors(Index count) const;

 private:
  void extend(Index count);
  void keep_best(Index count);
  void rayleigh_ritz();
  void transform(MultiVector& V, Index first, const DenseMatrix& C);

  LanczosProblem problem_;
  Index width_;
  Index size_ = 0;           // of the W-orthonormal basis V
  MultiVector V_, WV_, TV_;  // the basis and its products
  MultiVector residuals_, spare_;
  DenseMatrix ritz_;  // the coefficients of all Ritz vectors in V, by their rank
  std::vector<RitzPair> pairs_;
};

}  // namespace cementite::detail
