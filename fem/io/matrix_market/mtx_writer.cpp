// Each rank formats its own rows as text, and rank 0 writes them all.

#include "cementite/fem/io/matrix_market/mtx_writer.hpp"

#include <charconv>
#include <exception>
#include <functional>
#include <optional>
#include <string>

#include "cementite/core/atomic_file.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// Appends the shortest text that reads back as `value`, in any locale. Callers widen floats to
// double, so that a reader in either precision gets the exact value.
template <class Number>
void append(std::string& out, Number value, char separator) {
  char digits[32];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr - digits);
  out += separator;
}

void send_piece(const Communicator& ranks, const std::string& piece) {
  Packet packet;
  packet.put(piece);
  send_packet(ranks, 0, packet);
}

std::string receive_piece(const Communicator& ranks, int from) {
  return receive_packet(ranks, from).take<std::string>();
}

// Rank 0 writes the header and then each rank's rows. These arrive in pieces of about 1 MiB, and an
// empty piece marks a rank's last.
void write_rows(const Communicator& ranks, const std::filesystem::path& path,
                const std::string& header, GlobalIndex n_rows,
                const std::function<void(GlobalIndex, std::string&)>& append_row) {
  const bool root = ranks.rank() == 0;
  std::optional<AtomicFile> file;
  agree_on_errors(ranks, [&] {
    if (root) file.emplace(path).write(header);
  });

  std::exception_ptr failure;  // deferred, since the other ranks are waiting to send
  const auto put = [&](const std::string& piece) {
    if (!root) return send_piece(ranks, piece);
    try {
      if (!failure) file->write(piece);
    } catch (...) {
      failure = std::current_exception();
    }
  };
  std::string piece;
  GlobalIndex row = 0;
  do {
    piece.clear();
    while (row < n_rows && piece.size() < 1 << 20) append_row(row++, piece);
    put(piece);
  } while (!piece.empty());
  for (int from = 1; root && from < ranks.size(); ++from) {
    while (!(piece = receive_piece(ranks, from)).empty()) put(piece);
  }

  agree_on_errors(ranks, [&] {
    if (failure) std::rethrow_exception(failure);
    if (root) file->commit();
  });
}

}  // namespace

template <class T>
void write_mtx_matrix(const Communicator& ranks, const std::filesystem::path& path,
                      const HostRows<T>& rows) {
  const GlobalIndex n = std::ssize(rows.offsets) - 1;
  const GlobalIndex first = ranks.sum_below(n);
  const GlobalIndex n_global = ranks.sum(n);
  std::string header = "%%MatrixMarket matrix coordinate real general\n";
  append(header, n_global, ' ');
  append(header, n_global, ' ');
  append(header, ranks.sum(rows.offsets.back()), '\n');
  write_rows(ranks, path, header, n, [&](GlobalIndex row, std::string& out) {
    for (GlobalIndex at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
      append(out, first + row + 1, ' ');
      append(out, rows.columns[at] + 1, ' ');
      append(out, double{rows.values[at]}, '\n');
    }
  });
}

template <class T>
void write_mtx_vector(const Communicator& ranks, const std::filesystem::path& path,
                      const std::vector<T>& values) {
  const GlobalIndex n = std::ssize(values);
  std::string header = "%%MatrixMarket matrix array real general\n";
  append(header, ranks.sum(n), ' ');
  append(header, 1, '\n');
  write_rows(ranks, path, header, n,
             [&](GlobalIndex row, std::string& out) { append(out, double{values[row]}, '\n'); });
}

using Path = std::filesystem::path;
template void write_mtx_matrix(const Communicator&, const Path&, const HostRows<float>&);
template void write_mtx_matrix(const Communicator&, const Path&, const HostRows<double>&);
template void write_mtx_vector(const Communicator&, const Path&, const std::vector<float>&);
template void write_mtx_vector(const Communicator&, const Path&, const std::vector<double>&);

}  // namespace cementite::detail
