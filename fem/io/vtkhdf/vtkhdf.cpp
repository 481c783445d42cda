// Writes a VTKHDF file, or adds a step to one. Rank 0 has the file open only for that time.

#include "cementite/fem/io/vtkhdf/vtkhdf.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <map>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtkhdf/chunk_stream.hpp"
#include "cementite/fem/io/vtkhdf/vtkhdf_layout.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// HDF5 does not recover from a failed write: the file may be damaged, and the process crashes at
// exit. So the file first grows by all that may be needed, and HDF5 cuts off the rest as it closes.
void grow_file(const std::filesystem::path& file, const std::filesystem::path& shown,
               std::uint64_t bytes) {
  const int descriptor = open(file.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) throw_write_error(shown, errno);
  const off_t size = lseek(descriptor, 0, SEEK_END);
  int code = posix_fallocate(descriptor, size, static_cast<off_t>(bytes));
  if (code != 0 && ftruncate(descriptor, size) != 0) code = errno;
  close(descriptor);
  if (code != 0) throw_write_error(shown, code);
}

// Where a series holds an array of the step before, which the next step may share.
struct StoredRows {
  std::weak_ptr<const void> values;
  std::size_t first_row;
};
using StoredColumns = std::map<std::string, StoredRows>;

// Sums the columns' rows over the parts, and finds those that no part has changed. Collective.
void join_columns(const Communicator& ranks, const StoredColumns& stored,
                  std::vector<VtkhdfColumn>& columns) {
  std::vector<double> sums;
  for (VtkhdfColumn& column : columns) {
    const auto old = stored.find(column.path());
    const auto& values = column.array->values;
    const bool same = old != stored.end() && !values.owner_before(old->second.values) &&
                      !old->second.values.owner_before(values);
    if (same) column.first_row = old->second.first_row;
    sums.push_back(column.group == "FieldData" && ranks.rank() > 0 ? 0 : column.rows);
    sums.push_back(same ? 0 : 1);
  }
  ranks.sum(sums);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    columns[k].rows = static_cast<std::size_t>(sums[2 * k]);
    columns[k].fresh = sums[2 * k + 1] > 0;
  }
}

// Writes a file of its own if `step` is null. Returns where the arrays lie. Collective.
StoredColumns write_columns(const Communicator& ranks, const std::filesystem::path& path,
                            const VtkPiece& piece, bool compress, Download& download,
                            const StepInfo* step, const StoredColumns& stored) {
  const auto on_root = [&](const auto& work) {
    agree_on_errors(ranks, [&] {
      if (ranks.rank() == 0) work();
    });
  };
  VtkhdfLayout layout(piece, step != nullptr);
  join_columns(ranks, stored, layout.columns);
  std::optional<AtomicFile> replacement;
  std::optional<Hdf5File> file;
  on_root([&] {
    if (step == nullptr || step->number == 0) {
      replacement.emplace(path);
      replacement->write(Hdf5File::empty_image(replacement->temporary()));
      replacement->flush();
      layout.place_in_new_file(compress);
    } else {
      Hdf5File old(path, path, false);
      const std::vector<double> times = VtkhdfLayout::times_in(old);
      if (times.size() < step->number || times[step->number - 1] != step->previous_time) {
        throw InputError(text("cannot add a step to '", path.string(), "': something else has ",
                              "replaced its earlier steps; give each run a name of its own"));
      }
      layout.place_in_series(old, path);
    }
    const std::filesystem::path& place = replacement ? replacement->temporary() : path;
    grow_file(place, path, layout.growth());
    file.emplace(place, path, true);
    if (replacement) layout.create(*file);
    for (const VtkhdfColumn& column : layout.columns) {
      if (column.fresh) file->resize(column.path(), column.first_row + column.rows);
    }
  });

  std::vector<std::byte> buffer;
  const auto stream_of = [&](const VtkhdfColumn& column) {
    return ChunkStream(*file, column.path(), column.table, column.first_row, compress, buffer);
  };
  StoredColumns written;
  for (const VtkhdfColumn& column : layout.columns) {
    written[column.path()] = {column.array->values, column.first_row};
    if (!column.fresh || column.group == "FieldData") continue;
    std::optional<ChunkStream> stream;
    if (file) stream.emplace(stream_of(column));
    stream_to_root(ranks, column.array->bytes(), download, stream ? &*stream : nullptr);
  }
  on_root([&] {
    for (const VtkhdfColumn& column : layout.columns) {
      if (!column.fresh || column.group != "FieldData") continue;
      ChunkStream stream = stream_of(column);
      stream.append(column.array->bytes());
      stream.finish();
    }
    layout.list_mesh(*file);
    if (step != nullptr) layout.list_step(*file, step->number, step->time);
    file->close();
    if (replacement) replacement->commit();
  });
  return written;
}

// The steps share one file, so all of a step's work is to publish it.
class VtkhdfStep : public SeriesStep {
 public:
  VtkhdfStep(StepInfo info, VtkPiece piece, bool compress, StoredColumns& stored)
      : info_(std::move(info)), piece_(std::move(piece)), compress_(compress), stored_(stored) {}

  void write(Download&) override {}
  void publish(Download& download) override {
    stored_ =
        write_columns(info_.ranks, info_.target, piece_, compress_, download, &info_, stored_);
  }

 private:
  StepInfo info_;
  VtkPiece piece_;
  bool compress_;
  StoredColumns& stored_;
};

class VtkhdfSeries : public SeriesFiles {
 public:
  VtkhdfSeries(std::filesystem::path path, bool compress)
      : path_(std::move(path)), compress_(compress) {}

  [[nodiscard]] std::filesystem::path step_path(std::size_t) const override { return path_; }

  [[nodiscard]] bool overlaps(const Communicator& ranks) const override {
    return ranks.size() == 1 && Hdf5File::is_thread_safe();
  }

  std::vector<double> old_times(const Communicator& ranks, bool restarted) override {
    std::vector<double> times;
    agree_on_errors(ranks, [&] {
      if (std::error_code absent; ranks.rank() > 0 || !exists(path_, absent)) return;
      try {
        Hdf5File file(path_, path_, false);
        times = VtkhdfLayout::times_in(file);
      } catch (const Error& error) {
        // A new run replaces whatever has its name, but a restarted one must not lose its steps.
        if (!restarted) return;
        throw InputError(text("cannot continue the series: ", error.what(),
                              "; move that file away, or choose another name"));
      }
    });
    return broadcast_from_root(ranks, std::move(times));
  }

  std::unique_ptr<SeriesStep> begin(const StepInfo& step, VtkPiece piece) override {
    return std::make_unique<VtkhdfStep>(step, std::move(piece), compress_, stored_);
  }

 private:
  std::filesystem::path path_;
  bool compress_;
  StoredColumns stored_;
};

}  // namespace

bool have_hdf5() { return true; }

void require_hdf5(const std::filesystem::path&) {}

void write_vtkhdf(const Communicator& ranks, const std::filesystem::path& path,
                  const VtkPiece& piece, bool compress, Download& download) {
  write_columns(ranks, path, piece, compress, download, nullptr, {});
}

std::unique_ptr<SeriesFiles> vtkhdf_series(const std::filesystem::path& path, bool compress) {
  return std::make_unique<VtkhdfSeries>(path, compress);
}

}  // namespace cementite::detail
