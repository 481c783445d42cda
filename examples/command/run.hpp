#pragma once

// What every command does around its own problem: the mesh, the clock, the output and the report.

#include <cementite.hpp>
#include <filesystem>
#include <functional>

#include "command/accuracy.hpp"
#include "command/progress.hpp"
#include "command/report.hpp"
#include "command/sections.hpp"

namespace command {

using Analysis = cementite::ReadOptions::Analysis;

/// The stages of a run, which the report times.
enum class Phase { start, mesh, setup, assembly, solve, results, adapt, output };

class Run {
 public:
  /// Checks all that needs no mesh, and then takes the file's `mesh`, or generates a box if that is
  /// null. Logical devices share `mesh` and `progress`. The run refers to `options`.
  Run(const cementite::Context& context, const CommonOptions& options,
      cementite::PreloadedMesh* mesh, Progress& progress);

  [[nodiscard]] const cementite::GridBase& grid() const { return grid_; }
  [[nodiscard]] cementite::Strategy strategy() const { return strategy_; }

  template <int Components>
  [[nodiscard]] cementite::AnyInterpolation<Components> interpolation() const {
    return {family_, order_};
  }

  [[nodiscard]] int order() const { return order_; }
  [[nodiscard]] const Sections& sections() const { return sections_; }

  /// A handler with the mesh's ties, to which a command adds its own conditions.
  [[nodiscard]] cementite::ConstraintHandler constraints(
      const cementite::DofHandlerBase& dofs) const;

  /// Throws unless this is a facet set or a node set. If the mesh has none that is called
  /// "boundary", that name stands for all boundary facets. Returns the mesh's spelling of the name.
  [[nodiscard]] std::string require_set(const std::string& name);

  /// The same for a set of a Dirichlet condition.
  [[nodiscard]] std::string require_held_set(const std::string& name);

  /// For messages: the sets that options can name.
  [[nodiscard]] std::string describe_sets() const;

  /// For the report: how the model was taken.
  void note(const std::string& words) { report_.notes.push_back(words); }

  /// Solves as the options say, and notes the system and the effort for the report.
  template <class T>
  void solve(const cementite::CsrMatrix<T>& K, const cementite::Vector<T>& f,
             cementite::Vector<T>& u) {
    note_system(K);
    note_solve(cementite::solve(K, f, u, solver_));
  }

  template <class T>
  void note_system(const cementite::CsrMatrix<T>& K) {
    report_.ndofs = K.map()->n_global();
    report_.nnz = K.nnz();
    note_halo(*K.pattern()->column_map(), sizeof(T));
  }

  /// For a system without a matrix.
  void note_system(const cementite::DofHandlerBase& dofs) {
    report_.ndofs = dofs.ndofs();
    note_halo(*dofs.map(), sizeof(double));
  }

  /// Puts the solution of the mesh before into u, if this mesh was adapted from one. Returns
  /// whether it did.
  template <class T>
  bool recall_solution(const cementite::DofHandlerBase& dofs, cementite::Vector<T>& u) {
    if (!previous_) return false;
    u = cementite::precision_cast<T>(take_previous(dofs));
    return true;
  }

  /// How closely the last solve has determined the nodal values, relative to the largest.
  [[nodiscard]] double nodal_precision() const;

  /// Reports the accuracy of a steady solution, and returns whether it is the last one. If it is
  /// not, the command must return, and is called again on a finer mesh.
  [[nodiscard]] bool accept(const cementite::DofHandlerBase& dofs,
                            const cementite::Vector<double>& u, const Accuracy& accuracy);

  /// Refines the mesh, unless `accept` has found no need. Returns whether it did.
  bool adapt_mesh();

  /// For solves that a command makes itself.
  [[nodiscard]] const cementite::SolverOptions& solver_options() const { return solver_; }

  /// For eigenproblems. --rtol and --max-iterations are for the modes, not for a solver that serves
  /// as their preconditioner.
  [[nodiscard]] cementite::ModeOptions mode_options(bool single_precision) const;
  void note_modes(const cementite::Modes& modes);

  /// Writes and draws the modes, as arrays that are numbered from 1.
  void write_modes(const cementite::DofHandlerBase& dofs, const cementite::Modes& modes,
                   const cementite::PictureOptions& picture);

  void note_solve(const cementite::SolveResult& result);

  /// Ends the phase at hand. A phase that comes again adds to its time, and is not announced again.
  void begin_phase(Phase phase);

  /// Tells how far a long run has come, every few seconds.
  void note_step(int step, int steps);

  [[nodiscard]] bool wants_output() const { return series_ || !report_.output.empty(); }

  /// A step of a time series is written while the next is computed. The files of several parts
  /// appear at once, and a single file waits for `finish`. It does nothing unless output is wanted.
  void write(const cementite::VtuFile& file, double time = 0);

  [[nodiscard]] bool wants_picture() const { return !picture_.empty(); }

  /// Writes the picture, if one is wanted.
  void draw(const cementite::VtuFile& file, const cementite::PictureOptions& options = {});

  /// Throws if the output or the picture would replace this file.
  void protect_input(const std::string& file) const;

  /// Throws unless `save` could write this file.
  void check_checkpoint_path(const std::string& path) const;
  void save(const cementite::Checkpoint& checkpoint, const std::string& path);

  /// The imbalance of loads and reactions, relative to their size, up to which single precision has
  /// given the reactions as many digits as it promises.
  [[nodiscard]] double allowed_imbalance() const {
    return std::max(1e-3, 10 * solver_.rtol.value_or(0));
  }

  /// Prints the report and, only if that succeeds, puts the file in its place.
  void finish(std::string subject, std::vector<Figure> figures,
              std::optional<SetTotals> totals = std::nullopt);

 private:
  struct Rejected {
    cementite::DofHandlerBase dofs;
    cementite::Vector<double> u;
    cementite::CellData<cementite::Mark> marks;
  };

  cementite::Vector<double> take_previous(const cementite::DofHandlerBase& dofs);
  void describe_mesh();
  cementite::GridBase prepare(const CommonOptions& options, cementite::PreloadedMesh* mesh);
  void end_phase();
  void protect_inputs(const cementite::GridBase& grid) const;
  cementite::GridBase choose_interpolation(cementite::GridBase grid, const CommonOptions& options);
  void note_halo(const cementite::IndexMap& map, std::size_t entry_bytes) const;

  cementite::Context context_;
  const CommonOptions& options_;
  Progress& progress_;
  Report report_;
  bool json_;
  std::optional<std::string> halo_traffic_;
  cementite::Strategy strategy_;
  cementite::SolverOptions solver_;
  cementite::Compression compression_;
  std::optional<cementite::VtuSeries> series_;
  std::filesystem::path picture_;
  std::optional<cementite::AtomicFile> draft_;  ///< beside its target, until `finish`
  std::optional<cementite::AtomicFile> picture_draft_;
  Phase phase_ = Phase::start;
  double phase_start_ = 0;  ///< in the seconds of `progress_`
  cementite::Family family_ = cementite::Family::lagrange;
  int order_ = 1;
  std::optional<cementite::GridBase> unrefined_;
  cementite::GridBase grid_;  // after the others, which `prepare` uses
  Sections sections_;
  double last_residual_ = 0;
  std::vector<MeshEstimate> history_;
  std::optional<Rejected> previous_;
};

/// A command's `main`. `parse` returns null if nothing is left to do; its errors give status 2.
/// `simulate` runs once on each mesh.
int run_command(char** argv, const std::function<const CommonOptions*()>& parse,
                const std::function<void(Run&)>& simulate);

}  // namespace command
