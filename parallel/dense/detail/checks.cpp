#include "cementite/parallel/dense/detail/checks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

bool overlap(const Block& c, const Block& input) {
  if (c.empty() || input.empty()) return false;
  const GlobalIndex unit = bytes_of(c.type);
  const GlobalIndex stride = input.ld * unit;
  const auto distance =
      reinterpret_cast<std::intptr_t>(c.data) - reinterpret_cast<std::intptr_t>(input.data);
  if (distance >= input.columns * stride || -distance >= c.columns * c.ld * unit) return false;
  // Blocks of one array may interleave. So for each column of C, take the input's last that starts
  // before its end.
  for (GlobalIndex column = 0; column < c.columns; ++column) {
    const GlobalIndex begin = distance + column * c.ld * unit;
    const GlobalIndex end = begin + c.rows * unit;
    if (end <= 0) continue;
    const GlobalIndex last = std::min(input.columns - 1, (end - 1) / stride);
    if (last * stride + input.rows * unit > begin) return true;
  }
  return false;
}

struct Digest {
  std::uint64_t value = 0;

  Digest& operator<<(GlobalIndex next) {
    value = (std::rotl(value, 23) ^ static_cast<std::uint64_t>(next)) * 0x9e3779b97f4a7c15ULL + 1;
    return *this;
  }

  Digest& operator<<(Factor next) {  // adding 0 makes one of the two zeros
    return *this << std::bit_cast<GlobalIndex>(next.real() + 0.0)
                 << std::bit_cast<GlobalIndex>(next.imag() + 0.0);
  }
};

enum Verdict : GlobalIndex { fine, bad_pointer, bad_otherwise };

constexpr std::array subjects = {"operation or scalar type", "sizes or offsets", "alpha or beta",
                                 "distribution", "processor, path or size of tiles"};

struct Statement {
  Verdict verdict;
  GlobalIndex node;
  std::array<Digest, subjects.size()> digests;
};

auto digests_of(const GemmWorkspace& workspace, std::string_view operation, const Product& product,
                const Window& window, FillMode fill) {
  const auto number = [](auto value) { return static_cast<GlobalIndex>(value); };
  const MatrixDistribution& layout = window.distribution;
  const GemmOptions& options = workspace.options();
  std::array<Digest, subjects.size()> all{};
  all[0] << number(operation == "ssb") << number(product.op_a) << number(fill)
         << number(window.array.type);
  all[1] << window.whole.row << window.whole.column << window.whole.rows << window.whole.columns;
  all[2] << product.alpha << product.beta;
  all[3] << number(layout.is_mirror()) << layout.row_block() << layout.column_block();
  for (int rank = 0; rank < window.ranks().size(); ++rank) {
    const auto share = layout.share(rank);
    all[3] << (share ? share->rows.own : -1) << (share ? share->columns.own : -1);
  }
  all[4] << number(workspace.engine().has_own_memory()) << number(options.path) << options.tile
         << options.least_tile;
  return all;
}

}  // namespace

void check_sizes(std::initializer_list<std::pair<const char*, GlobalIndex>> sizes) {
  for (const auto& [name, size] : sizes) {
    if (size >= 0 && size < GlobalIndex{1} << 60) continue;
    throw InputError(
        text(name, " is ", size, size < 0 ? ", but must not be negative" : ", which is too large"));
  }
}

void check_operand(const Engine& engine, const char* name, Block& block) {
  if (block.empty()) return;
  if (block.data == nullptr) throw PointerError(text(name, " is null, but has entries"));
  if (block.ld < block.rows) {
    throw InputError(text("the leading dimension of ", name, " is ", block.ld, ", but it has ",
                          block.rows, " rows"));
  }
  if (block.ld > (GlobalIndex{1} << 58) / block.columns) {
    throw InputError(text(name, " has ", block.columns, " columns of ", block.ld,
                          " entries, which no memory holds"));
  }
  block.resident = engine.holds(name, block.data);
}

void check_window(const Engine& engine, const char* name, Window& window) {
  check_sizes({{"the row offset", window.whole.row}, {"the column offset", window.whole.column}});
  const Tile local = window.own_piece(window.whole).local;
  if (local.rows == 0 || local.columns == 0) return;
  window.array.rows = local.row + local.rows;
  window.array.columns = local.column + local.columns;
  check_operand(engine, name, window.array);
}

void check_apart(const Block& c, const Block& a, const Block& b) {
  if (!overlap(c, a) && !overlap(c, b)) return;
  throw InputError(text("C overlaps ", overlap(c, a) ? "A" : "B", "; give it memory of its own"));
}

void check_together(GemmWorkspace& workspace, std::string_view operation, const Product& product,
                    const Window& window, FillMode fill, const std::function<void()>& own_checks) {
  const Communicator& ranks = window.ranks();
  if (ranks.size() == 1) return own_checks();
  Statement own{fine, ranks.network()->node,
                digests_of(workspace, operation, product, window, fill)};
  try {
    own_checks();
  } catch (const PointerError&) {
    own.verdict = bad_pointer;
  } catch (const Error&) {
    own.verdict = bad_otherwise;
  }
  std::vector<Statement> all(ranks.size());
  ranks.network()->all_gather(std::as_bytes(std::span(&own, 1)), all.data());
  for (const Statement& one : all) {
    if (one.verdict == fine) continue;
    try {
      agree_on_errors(ranks, own_checks);
    } catch (const InputError& error) {
      if (one.verdict == bad_pointer) throw PointerError(error.what());
      throw;
    }
  }
  for (int rank = 1; rank < ranks.size(); ++rank) {
    for (std::size_t k = 0; k < subjects.size(); ++k) {
      if (all[rank].digests[k].value == all[0].digests[k].value) continue;
      throw InputError(text("ranks 0 and ", rank, " differ in the ", subjects[k],
                            "; only the stripes, pointers and leading dimensions may differ"));
    }
  }
  if (ranks.network()->threads) return;
  share_blas_threads(static_cast<int>(std::ranges::count(all, own.node, &Statement::node)));
}

}  // namespace cementite::detail
