// Connects device matrices and vectors to the host-side Matrix Market reader and writer.

#include "cementite/fem/io/matrix_market.hpp"

#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/matrix_market/mtx_reader.hpp"
#include "cementite/fem/io/matrix_market/mtx_writer.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {

template <class T>
void write_matrix_market(const std::filesystem::path& path, const CsrMatrix<T>& K) {
  detail::write_mtx_matrix(K.map()->communicator(), path, to_rows(K));
}

template <class T>
void write_matrix_market(const std::filesystem::path& path, const Vector<T>& f) {
  detail::write_mtx_vector(f.map()->communicator(), path, f.to_host());
}

template <class T>
CsrMatrix<T> read_matrix(const Context& context, const std::filesystem::path& path,
                         int block_size) {
  const Communicator& ranks = context.communicator();
  HostRows<T> rows;
  agree_on_errors(ranks, [&] { rows = detail::read_mtx_rows<T>(ranks, path, block_size); });
  return matrix_from_rows(context, rows, block_size);
}

template <class T>
Vector<T> read_vector(std::shared_ptr<const IndexMap> map, const std::filesystem::path& path) {
  if (!map) throw InputError("read_vector needs an index map; take that of the matrix, K.map()");
  std::vector<T> values;
  agree_on_errors(map->communicator(), [&] {
    values = detail::read_mtx_vector<T>(path, map->n_global(), map->first_owned(), map->n_owned());
  });
  return {std::move(map), values};
}

template void write_matrix_market(const std::filesystem::path&, const CsrMatrix<float>&);
template void write_matrix_market(const std::filesystem::path&, const CsrMatrix<double>&);
template void write_matrix_market(const std::filesystem::path&, const Vector<float>&);
template void write_matrix_market(const std::filesystem::path&, const Vector<double>&);
template CsrMatrix<float> read_matrix(const Context&, const std::filesystem::path&, int);
template CsrMatrix<double> read_matrix(const Context&, const std::filesystem::path&, int);
template Vector<float> read_vector(std::shared_ptr<const IndexMap>, const std::filesystem::path&);
template Vector<double> read_vector(std::shared_ptr<const IndexMap>, const std::filesystem::path&);

}  // namespace cementite
