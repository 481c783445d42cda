#pragma once

// CalculiX's two files of results. Each appears whole, once it is committed. This header needs no
// Kokkos.

#include <future>

#include "cementite/core/atomic_file.hpp"
#include "deck/model.hpp"

namespace deck {

/// The state that some results belong to.
struct Moment {
  int step = 1;
  int increment = 1;
  double time = 0;  ///< total
  int mode = 0;     ///< from 1, or 0 for none
  double eigenvalue = 0;
};

/// The three translations and the three rotations about the origin.
using RigidMotions = std::array<double, 6>;

double frequency_of(double eigenvalue);

/// The tables of *Node Print and *El Print, and the eigenvalues.
class DatFile {
 public:
  DatFile(const Model& model, const std::filesystem::path& path, int threads);

  void begin_step(int number);
  void begin(const Moment& moment);

  /// `values` are by the model's dofs.
  void write_nodes(const Print& print, double time, const std::vector<double>& values);
  void write_points(const Print& print, double time, const std::vector<double>& records, int width);

  /// The eigenvalues are those of the modes from `first` on, counted from 1.
  void write_frequencies(const std::vector<double>& eigenvalues, int first);
  void write_participation(const std::vector<RigidMotions>& factors, const RigidMotions& masses);
  void write_buckling_factors(const std::vector<double>& factors);

  void commit() { file_.commit(); }

 private:
  void write_heading(std::string_view heading, const Print& print, double time);
  void write_total(const Print& print, double time, const std::vector<double>& sums);
  void write_integrals(const Print& print, double time, const std::vector<double>& records,
                       int width);
  void put_point(std::string& out, const Print& print, Index cell, const double* record) const;

  const Model& model_;
  cementite::AtomicFile file_;
  int threads_;
  std::vector<GlobalIndex> first_points_;  // [cell]
};

/// The mesh and the results at its nodes, for CGX, PrePoMax and FreeCAD.
class FrdFile {
 public:
  /// With several threads, one of them writes the mesh while the job runs.
  FrdFile(const Model& model, const std::filesystem::path& path, int threads);

  void begin(const Moment& moment);

  /// `values` is [model's node][component].
  void write(const Variable& variable, const std::vector<double>& values);

  void commit();

 private:
  void write_mesh();
  void wait();
  [[nodiscard]] std::string heading() const;

  const Model& model_;
  cementite::AtomicFile file_;
  int threads_;
  std::vector<Index> nodes_;  // those of the elements, by ascending number
  Moment moment_;
  int n_moments_ = 0;
  int n_blocks_ = 0;
  std::future<void> mesh_;  // last, so that it ends before the other members go
};

}  // namespace deck
