#include "cementite/fem/io/matrix_market.hpp"

#include <cstring>
#include <limits>

#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "linalg/matrices.hpp"
#include "support/files.hpp"

namespace cementite::test {
namespace {

using Values = std::vector<double>;

class MatrixMarket : public testing::Test {
 protected:
  /// The file's matrix, row after row.
  Values dense(const std::string& content) {
    put_file(path, content);
    const HostRows<double> rows = to_rows(read_matrix(context(), path));
    const std::size_t n = rows.offsets.size() - 1;
    Values all(n * n);
    for (std::size_t row = 0; row < n; ++row) {
      for (auto at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
        all[row * n + rows.columns[at]] = rows.values[at];
      }
    }
    return all;
  }

  Values vector(const std::string& content, Index size) {
    put_file(path, content);
    return read_vector(make_map(size), path).to_host();
  }

  void expect_refused(const std::string& content, int line, const std::string& why) {
    expect_error<InputError>([&] { dense(content); },
                             {detail::text("K.mtx, line ", line, ":"), why});
  }

  template <class T>
  void expect_round_trip(int block_size) {
    using Limits = std::numeric_limits<T>;
    HostRows<T> rows{{0, 4, 8, 10, 12}, {0, 1, 2, 3, 0, 1, 2, 3, 2, 3, 2, 3}};
    rows.values = {T(1) / 3, -T(0), 0, Limits::max(), Limits::denorm_min(), -Limits::infinity()};
    for (const T value : random_values<T>(6, 1)) rows.values.push_back(value);
    const auto expect_bits = [&](const std::vector<T>& values) {
      ASSERT_EQ(values.size(), rows.values.size());
      EXPECT_EQ(std::memcmp(values.data(), rows.values.data(), values.size() * sizeof(T)), 0);
    };
    write_matrix_market(path, matrix_from_rows(context(), rows, block_size));
    const CsrMatrix<T> K = read_matrix<T>(context(), path, block_size);
    EXPECT_EQ(K.pattern()->block_size, block_size);
    EXPECT_EQ(to_rows(K).columns, rows.columns);
    expect_bits(to_rows(K).values);
    write_matrix_market(path, Vector<T>(make_map(12), rows.values));
    expect_bits(read_vector<T>(make_map(12), path).to_host());
  }

  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "K.mtx";
};

const std::string banner = "%%MatrixMarket matrix ";
const std::string general = banner + "coordinate real general\n";

TEST_F(MatrixMarket, WritesThePlainForm) {
  write_matrix_market(path, make_matrix(2, {{{0, 1}, 0.1}, {{1, 0}, -2e30}}));
  EXPECT_EQ(file_text(path), general + "2 2 2\n1 2 0.1\n2 1 -2e+30\n");
  write_matrix_market(path, Vector<float>(make_map(2), std::vector<float>{1, 0.5}));
  EXPECT_EQ(file_text(path), banner + "array real general\n2 1\n1\n0.5\n");
  expect_error<InputError>([&] { write_matrix_market(path / "K", make_matrix(0, {})); }, {"K.mtx"});
  EXPECT_EQ(folder.list(), std::vector<std::string>{"K.mtx"});
}

TEST_F(MatrixMarket, ReadsBackTheSameBits) {
  for (const int block_size : {1, 2}) {
    expect_round_trip<float>(block_size);
    expect_round_trip<double>(block_size);
  }
  write_matrix_market(path, make_matrix(0, {}));
  EXPECT_EQ(read_matrix(context(), path).map()->n_global(), 0);
}

TEST_F(MatrixMarket, ReadsEveryRealForm) {
  EXPECT_EQ(dense(general + "2 2 4\n2 1 3\n1 2 +2.5D0\n1 1 1\n2 1 1e0"), (Values{1, 2.5, 4, 0}));
  EXPECT_EQ(dense(banner + "coordinate integer symmetric\n2 2 2\n2 1 3\n2 2 4\n"),
            (Values{0, 3, 3, 4}));
  EXPECT_EQ(dense(banner + "coordinate pattern symmetric\n2 2 1\n1 2\n"), (Values{0, 1, 1, 0}));
  EXPECT_EQ(dense(banner + "coordinate real skew-symmetric\n2 2 1\n2 1 3\n"),
            (Values{0, -3, 3, 0}));
  EXPECT_EQ(dense(banner + "array real general\n2 2\n1\n2\n3\n4\n"), (Values{1, 3, 2, 4}));
  EXPECT_EQ(dense(banner + "array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n"),
            (Values{1, 2, 3, 2, 4, 5, 3, 5, 6}));
  EXPECT_EQ(dense(banner + "array integer skew-symmetric\n3 3\n1\n2\n3\n"),
            (Values{0, -1, -2, 1, 0, -3, 2, 3, 0}));
  EXPECT_EQ(vector(general + "3 1 3\n3 1 2\n1 1 5\n3 1 2\n", 3), (Values{5, 0, 4}));
  EXPECT_EQ(vector(banner + "array real general\n1 2\n7\n8\n", 2), (Values{7, 8}));
}

TEST_F(MatrixMarket, ReadsWhatEditorsLeave) {
  EXPECT_EQ(dense("\xEF\xBB\xBF\r\n%%matrixmarket Matrix COORDINATE Real General \r\n% note\r\n\r\n"
                  " 2  2\t2\r\n1\t1 .5 % first\r\n%\r\n\r\n2 2 -1.\r\n\r\n"),
            (Values{0.5, 0, 0, -1}));
}

TEST_F(MatrixMarket, RefusesWhatItCannotHold) {
  expect_refused(banner + "coordinate complex general\n1 1 1\n1 1 1 0\n", 1, "is complex");
  expect_refused(banner + "coordinate real hermitian\n", 1, "is hermitian");
  expect_refused(general + "% note\n2 3 0\n", 3, "2 by 3, but must be square");
  expect_refused(banner + "array real general\n2 1\n1\n2\n", 2, "read_vector");
  expect_error<InputError>([&] { vector(general + "2 2 0\n", 4); }, {"2 by 2", "4 by 1"});
  put_file(path, general + "3 3 1\n1 1 1e39\n");
  expect_error<InputError>([&] { read_matrix<float>(context(), path); }, {"line 3", "float"});
  expect_error<InputError>([&] { read_matrix(context(), path, 2); }, {"3 rows", "blocks of 2"});
  expect_error<InputError>([&] { read_matrix(context(), folder.path()); }, {"regular file"});
  expect_error<InputError>([&] { read_matrix(context(), "absent.mtx"); }, {"absent.mtx", "path"});
}

TEST_F(MatrixMarket, NamesTheLineOfAFault) {
  expect_refused("", 1, "expected a banner");
  expect_refused("\x1f\x8b\x08", 1, "gunzip");
  expect_refused(banner + "sparse real general\n", 1, "coordinate, array");
  expect_refused(banner + "array pattern general\n", 1, "pattern");
  expect_refused(general, 1, "before its sizes");
  expect_refused(general + "2 2\n", 2, "rows, columns and entries");
  expect_refused(general + "2 2 -1\n", 2, "'-1'");
  expect_refused(general + "2 2 1\n0 1 1\n", 3, "from 1 to 2");
  expect_refused(general + "2 2 1\n1 3 1\n", 3, "column is '3'");
  expect_refused(general + "2 2 1\n1 1 1,5\n", 3, "decimal point");
  expect_refused(general + "2 2 1\n1 1 1 0\n", 3, "found '1 1 1 0'");
  expect_refused(general + "2 2 1\n1 1 1\n\n2 2 1\n", 5, "goes on");
  expect_refused(banner + "coordinate real symmetric\n2 2 2\n2 1 3\n1 2 3\n", 4, "both sides");
  expect_refused(banner + "coordinate real skew-symmetric\n2 2 1\n1 1 3\n", 3, "diagonal");
}

TEST_F(MatrixMarket, AllocatesNothingForFalseSizes) {
  expect_refused(general + "2 2 999999999999999\n1 1 1\n", 3, "after 1 of its 999999999999999");
  expect_refused(general + "2000000000 2000000000 1\n1 1 1\n", 2, "2000000000 rows");
  expect_refused(banner + "array real general\n1000000 1000000\n1\n", 3, "after 1 of");
  expect_refused(banner + "array real general\n9000000000 9000000000\n", 2, "no file holds");
}

}  // namespace
}  // namespace cementite::test
