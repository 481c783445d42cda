// Hdf5File on HDF5's C library. No other source includes its header.

#include "cementite/fem/io/vtkhdf/hdf5_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

hid_t native_type(VtkType type) {
  const hid_t types[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT, H5T_NATIVE_UINT8, H5T_NATIVE_INT32,
                         H5T_NATIVE_INT64};
  return types[static_cast<int>(type)];
}

herr_t note_first_error(unsigned, const H5E_error2_t* error, void* cause) {
  auto& noted = *static_cast<std::string*>(cause);
  if (noted.empty() && error->desc != nullptr) noted = error->desc;
  return 0;
}

herr_t note_link(hid_t, const char* name, const H5L_info_t*, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

// The scope of one operation. It excludes other threads, keeps HDF5 from printing its errors, and
// releases the identifiers that it has been given.
class Hdf5File::Call {
 public:
  explicit Call(const std::filesystem::path& shown) : lock_(mutex()), shown_(shown) {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    for (; !owned_.empty(); owned_.pop_back()) H5Idec_ref(owned_.back());
    H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  }

  template <class Result>
  Result check(Result result) const {
    if (result >= 0) return result;
    std::string cause;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_first_error, &cause);
    std::ranges::replace(cause, '\n', ' ');
    throw Error(text("HDF5 has failed on '", shown_.string(), "': ", cause));
  }

  hid_t own(hid_t id) { return owned_.emplace_back(check(id)); }

  // Properties for a new object, without the times that would make each run's file differ.
  hid_t timeless(hid_t kind) {
    const hid_t properties = own(H5Pcreate(kind));
    check(H5Pset_obj_track_times(properties, false));
    return properties;
  }

 private:
  static std::recursive_mutex& mutex() {
    static std::recursive_mutex all_calls;
    return all_calls;
  }

  std::scoped_lock<std::recursive_mutex> lock_;
  const std::filesystem::path& shown_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
  std::vector<hid_t> owned_;
};

bool Hdf5File::is_thread_safe() {
#ifdef H5_HAVE_THREADSAFE
  return true;
#else
  return false;
#endif
}

std::string Hdf5File::empty_image(const std::filesystem::path& unique) {
  Call call(unique);
  const hid_t access = call.own(H5Pcreate(H5P_FILE_ACCESS));
  call.check(H5Pset_fapl_core(access, 1 << 12, false));
  call.check(H5Pset_file_locking(access, false, true));
  const hid_t file =
      call.own(H5Fcreate(unique.c_str(), H5F_ACC_TRUNC, call.timeless(H5P_FILE_CREATE), access));
  call.check(H5Fflush(file, H5F_SCOPE_LOCAL));
  std::string image(call.check(H5Fget_file_image(file, nullptr, 0)), '\0');
  call.check(H5Fget_file_image(file, image.data(), image.size()));
  return image;
}

Hdf5File::Hdf5File(const std::filesystem::path& path, std::filesystem::path shown, bool writable)
    : shown_(std::move(shown)) {
  Call call(shown_);
  const hid_t access = call.own(H5Pcreate(H5P_FILE_ACCESS));
  call.check(H5Pset_fapl_sec2(access));
  call.check(H5Pset_file_locking(access, false, true));  // a viewer's lock would end the run
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  call.check(H5Pget_mdc_config(access, &cache));
  cache.evictions_enabled = false;  // an eviction would write half of a change
  cache.incr_mode = H5C_incr__off;
  cache.flash_incr_mode = H5C_flash_incr__off;
  cache.decr_mode = H5C_decr__off;
  call.check(H5Pset_mdc_config(access, &cache));
  file_ = call.check(H5Fopen(path.c_str(), writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access));
}

Hdf5File::~Hdf5File() {
  const Call call(shown_);
  for (const auto& open : datasets_) H5Dclose(open.second);
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5File::flush() {
  const Call call(shown_);
  call.check(H5Fflush(file_, H5F_SCOPE_LOCAL));
}

void Hdf5File::close() {
  const Call call(shown_);
  while (!datasets_.empty()) call.check(H5Dclose(datasets_.extract(datasets_.begin()).mapped()));
  call.check(H5Fclose(std::exchange(file_, -1)));
}

void Hdf5File::make_group(const std::string& group) {
  Call call(shown_);
  call.own(
      H5Gcreate2(file_, group.c_str(), H5P_DEFAULT, call.timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
}

std::vector<std::string> Hdf5File::list(const std::string& group) const {
  const Call call(shown_);
  std::vector<std::string> names;
  call.check(H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr,
                                note_link, &names, H5P_DEFAULT));
  return names;
}

void Hdf5File::set_attribute(const std::string& object, const char* name,
                             const std::string& value) {
  Call call(shown_);
  const hid_t type = call.own(H5Tcopy(H5T_C_S1));
  call.check(H5Tset_size(type, value.size()));
  call.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  const hid_t owner = call.own(H5Oopen(file_, object.c_str(), H5P_DEFAULT));
  const hid_t space = call.own(H5Screate(H5S_SCALAR));
  const hid_t made = call.own(H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
  call.check(H5Awrite(made, type, value.data()));
}

void Hdf5File::set_attribute(const std::string& object, const char* name,
                             std::span<const std::int64_t> values) {
  Call call(shown_);
  const hid_t owner = call.own(H5Oopen(file_, object.c_str(), H5P_DEFAULT));
  const hsize_t size = values.size();
  const hid_t space =
      call.own(size == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &size, nullptr));
  const hid_t open =
      call.own(call.check(H5Aexists(owner, name)) > 0
                   ? H5Aopen(owner, name, H5P_DEFAULT)
                   : H5Acreate2(owner, name, H5T_NATIVE_INT64, space, H5P_DEFAULT, H5P_DEFAULT));
  call.check(H5Awrite(open, H5T_NATIVE_INT64, values.data()));
}

std::optional<std::int64_t> Hdf5File::attribute(const std::string& object, const char* name) const {
  Call call(shown_);
  const hid_t owner = call.own(H5Oopen(file_, object.c_str(), H5P_DEFAULT));
  if (call.check(H5Aexists(owner, name)) == 0) return std::nullopt;
  const hid_t open = call.own(H5Aopen(owner, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(call.own(H5Aget_space(open))) != 1) return std::nullopt;
  std::int64_t value = 0;
  call.check(H5Aread(open, H5T_NATIVE_INT64, &value));
  return value;
}

std::int64_t Hdf5File::dataset(const Call& call, const std::string& name) {
  if (const auto open = datasets_.find(name); open != datasets_.end()) return open->second;
  const hid_t opened = call.check(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  return datasets_[name] = opened;
}

void Hdf5File::make_table(const std::string& name, const Hdf5Table& table) {
  Call call(shown_);
  const int rank = table.width > 0 ? 2 : 1;
  const auto width = static_cast<hsize_t>(table.width);
  const hsize_t size[] = {table.rows, width};
  const hsize_t most[] = {H5S_UNLIMITED, width};
  const hsize_t chunk[] = {table.chunk_rows, width};
  const hid_t creation = call.timeless(H5P_DATASET_CREATE);
  call.check(H5Pset_chunk(creation, rank, chunk));
  if (table.deflated) call.check(H5Pset_deflate(creation, 1));
  const hid_t link = call.own(H5Pcreate(H5P_LINK_CREATE));
  call.check(H5Pset_char_encoding(link, H5T_CSET_UTF8));
  const hid_t space = call.own(H5Screate_simple(rank, size, most));
  const hid_t made = call.check(
      H5Dcreate2(file_, name.c_str(), native_type(table.type), space, link, creation, H5P_DEFAULT));
  datasets_[name] = made;
}

Hdf5Table Hdf5File::table(const std::string& name) {
  Call call(shown_);
  const hid_t open = dataset(call, name);
  const hid_t type = call.own(H5Dget_type(open));
  const hid_t creation = call.own(H5Dget_create_plist(open));
  hsize_t size[H5S_MAX_RANK] = {};
  hsize_t chunk[H5S_MAX_RANK] = {};
  const int rank =
      call.check(H5Sget_simple_extent_dims(call.own(H5Dget_space(open)), size, nullptr));
  call.check(H5Pget_chunk(creation, H5S_MAX_RANK, chunk));
  // A tool such as h5repack may have changed what whole chunks must look like.
  const int n_filters = call.check(H5Pget_nfilters(creation));
  const bool deflated = n_filters == 1 && H5Pget_filter2(creation, 0, nullptr, nullptr, nullptr, 0,
                                                         nullptr, nullptr) == H5Z_FILTER_DEFLATE;
  for (const VtkType known :
       {VtkType::float64, VtkType::float32, VtkType::uint8, VtkType::int32, VtkType::int64}) {
    if (rank <= 2 && chunk[1] == size[1] && (deflated || n_filters == 0) &&
        H5Tequal(type, native_type(known)) > 0) {
      return {known, static_cast<int>(size[1]), size[0], chunk[0], deflated};
    }
  }
  throw InputError(text("cannot add to '", shown_.string(), "': another program has changed how '",
                        name, "' is stored; write the series under another name"));
}

void Hdf5File::resize(const std::string& name, std::size_t rows) {
  Call call(shown_);
  const hid_t open = dataset(call, name);
  hsize_t size[H5S_MAX_RANK] = {};
  call.check(H5Sget_simple_extent_dims(call.own(H5Dget_space(open)), size, nullptr));
  size[0] = rows;
  call.check(H5Dset_extent(open, size));
}

void Hdf5File::write_chunk(const std::string& name, std::size_t first_row,
                           std::span<const std::byte> bytes, bool skips_filter) {
  const Call call(shown_);
  const hsize_t start[] = {first_row, 0};
  call.check(H5Dwrite_chunk(dataset(call, name), H5P_DEFAULT, skips_filter ? 1 : 0, start,
                            bytes.size(), bytes.data()));
}

void Hdf5File::write_last_row(const std::string& name, std::size_t row, const void* values) {
  Call call(shown_);
  const Hdf5Table shape = table(name);
  resize(name, row + 1);
  const hid_t open = dataset(call, name);
  const hsize_t start[] = {row, 0};
  const hsize_t count[] = {1, static_cast<hsize_t>(std::max(shape.width, 1))};
  const hid_t space = call.own(H5Dget_space(open));
  call.check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start, nullptr, count, nullptr));
  call.check(H5Dwrite(open, native_type(shape.type), call.own(H5Screate_simple(2, count, nullptr)),
                      space, H5P_DEFAULT, values));
}

std::vector<double> Hdf5File::read(const std::string& name) {
  Call call(shown_);
  const hid_t open = dataset(call, name);
  std::vector<double> values(
      call.check(H5Sget_simple_extent_npoints(call.own(H5Dget_space(open)))));
  if (!values.empty())
    call.check(H5Dread(open, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

}  // namespace cementite::detail
