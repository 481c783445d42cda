#pragma once

// The estimated error that a command reports, with the cases in which recovery alone would mislead.

#include <cementite.hpp>
#include <functional>

namespace command {

struct Accuracy {
  double relative;  ///< in the energy norm
  double absolute;  ///< up to a factor that does not depend on the mesh

  /// Times `to_relative`, each cell's part of the square of `relative`.
  cementite::CellData<double> squared;
  double to_relative;

  /// The estimate that was taken for noise, if `relative` is 0 for that reason.
  double dismissed = 0;
};

/// What a command knows of a solution besides its flux.
struct Circumstances {
  double scale = 1;      ///< by which the solution was divided, so that no square overflows
  double precision = 0;  ///< of the nodal values, relative to `scale`
  int order = 1;
  std::function<bool()> has_volume_load = {};
};

/// The largest magnitude of the entries and of `least`, but no smaller than a normal number.
double scale_of(const cementite::Vector<double>& u, double least = 0);

/// The relative error of a flux that nodal values of this precision can cause.
double negligible(double precision);

Accuracy judge(cementite::ErrorEstimate estimate, const Circumstances& known);

/// Adds the cell array "error_indicator", whose squares add up to that of the estimated error.
void add_indicator(const Accuracy& accuracy, cementite::VtuFile& file);

}  // namespace command
