// The argument checks of the dense products. Ranks compare their arguments by hashes, so a valid
// call costs one all-gather.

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
  // Disjoint blocks of one array may interleave. So compare each column of C with the last column
  // of the input that starts before that column ends.
  for (GlobalIndex column = 0; column < c.columns; ++column) {
    const GlobalIndex begin = distance + column * c.ld * unit;
    const GlobalIndex end = begin + c.rows * unit;
    if (end <= 0) continue;
    const GlobalIndex last = std::min(input.columns - 1, (end - 1) / stride);
    if (last * stride + input.rows * unit > begin) return true;
  }
  return false;
}

// An order-dependent hash of a sequence of arguments.
struct ArgumentHash {
  std::uint64_t value = 0;

  ArgumentHash& operator<<(GlobalIndex next) {
    value = (std::rotl(value, 23) ^ static_cast<std::uint64_t>(next)) * 0x9e3779b97f4a7c15ULL + 1;
    return *this;
  }

  // Adding 0.0 turns -0.0 into +0.0, so that both hash alike.
  ArgumentHash& operator<<(Factor next) {
    return *this << std::bit_cast<GlobalIndex>(next.real() + 0.0)
                 << std::bit_cast<GlobalIndex>(next.imag() + 0.0);
  }
};

enum CheckStatus : GlobalIndex { passed, bad_pointer, bad_otherwise };

// The groups of arguments that have a hash each, as an error message names them.
constexpr std::array argument_groups = {"operation or scalar type", "sizes or offsets",
                                        "alpha or beta", "distribution",
                                        "processor, path or size of tiles"};

// What each rank contributes to the all-gather.
struct RankSummary {
  CheckStatus status;
  GlobalIndex node;
  std::array<ArgumentHash, argument_groups.size()> hashes;
};

auto hash_arguments(const GemmWorkspace& workspace, std::string_view operation,
                    const Product& product, const Submatrix& submatrix, FillMode fill) {
  const auto number = [](auto value) { return static_cast<GlobalIndex>(value); };
  const MatrixDistribution& layout = submatrix.distribution;
  const GemmOptions& options = workspace.options();
  std::array<ArgumentHash, argument_groups.size()> all{};
  all[0] << number(operation == "ssb") << number(product.op_a) << number(fill)
         << number(submatrix.array.type);
  all[1] << submatrix.whole.row << submatrix.whole.column << submatrix.whole.rows
         << submatrix.whole.columns;
  all[2] << product.alpha << product.beta;
  all[3] << number(layout.is_mirror()) << layout.row_block() << layout.column_block();
  for (int rank = 0; rank < submatrix.ranks().size(); ++rank) {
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

void check_submatrix(const Engine& engine, const char* name, Submatrix& submatrix) {
  check_sizes(
      {{"the row offset", submatrix.whole.row}, {"the column offset", submatrix.whole.column}});
  const Tile local = submatrix.own_piece(submatrix.whole).local;
  if (local.rows == 0 || local.columns == 0) return;
  submatrix.array.rows = local.row + local.rows;
  submatrix.array.columns = local.column + local.columns;
  check_operand(engine, name, submatrix.array);
}

void check_no_overlap(const Block& c, const Block& a, const Block& b) {
  if (!overlap(c, a) && !overlap(c, b)) return;
  throw InputError(text("C overlaps ", overlap(c, a) ? "A" : "B", "; give it memory of its own"));
}

void check_collectively(GemmWorkspace& workspace, std::string_view operation,
                        const Product& product, const Submatrix& submatrix, FillMode fill,
                        const std::function<void()>& own_checks) {
  const Communicator& ranks = submatrix.ranks();
  if (ranks.size() == 1) return own_checks();
  RankSummary own{passed, ranks.network()->node,
                  hash_arguments(workspace, operation, product, submatrix, fill)};
  try {
    own_checks();
  } catch (const PointerError&) {
    own.status = bad_pointer;
  } catch (const Error&) {
    own.status = bad_otherwise;
  }
  std::vector<RankSummary> all(ranks.size());
  ranks.network()->all_gather(std::as_bytes(std::span(&own, 1)), all.data());
  // If any rank failed, all repeat their checks to share its message. PointerError is restored
  // afterwards, since the C interface has a status for it.
  for (const RankSummary& one : all) {
    if (one.status == passed) continue;
    try {
      agree_on_errors(ranks, own_checks);
    } catch (const InputError& error) {
      if (one.status == bad_pointer) throw PointerError(error.what());
      throw;
    }
  }
  for (int rank = 1; rank < ranks.size(); ++rank) {
    for (std::size_t k = 0; k < argument_groups.size(); ++k) {
      if (all[rank].hashes[k].value == all[0].hashes[k].value) continue;
      throw InputError(text("ranks 0 and ", rank, " differ in the ", argument_groups[k],
                            "; only the stripes, pointers and leading dimensions may differ"));
    }
  }
  if (ranks.network()->threads) return;
  share_blas_threads(static_cast<int>(std::ranges::count(all, own.node, &RankSummary::node)));
}

}  // namespace cementite::detail
