#include <algorithm>
#include <cementite/core/error.hpp>

#include "shapes.hpp"

namespace benchmark {

using namespace cementite;

// All inputs are ones, so each entry of a result counts its terms. "blas" is each rank's own share
// of the arithmetic as one call, with nothing sent.
Figures on_host(const Communicator& ranks, const Shape& shape, int repeats) {
  const auto layout = MatrixDistribution::block_cyclic(ranks, GridOrder::row_major, ranks.size(), 1,
                                                       block_size, block_size);
  const auto ld = static_cast<int>(layout.local_rows(shape.n));
  std::vector<double> first(shape.stripe_size(), 1), second = first;
  std::vector<double> square(std::size_t{1} * ld * shape.n, 1),
      whole(std::size_t{1} * shape.n * shape.n, 1);
  const Operands operands{first.data(), second.data(), square.data(), std::max(ld, 1)};
  const GemmContext context(Processor::host);
  std::vector<Contender> contenders =
      peers(ranks, shape, operands, {first.data(), second.data(), whole.data(), shape.n});
  contenders.insert(contenders.begin(),
                    {"ours", [&] { multiply(shape, operands, layout, context); }});
  const auto seconds = race(ranks, contenders, repeats, [&](const std::string& name) {
    const bool local = name == "blas";
    std::vector<double>& result = !shape.ssb ? second : local ? whole : square;
    const double terms = shape.ssb ? 1.0 * shape.rows * (local ? 1 : ranks.size()) : shape.n;
    if (std::ranges::count(result, terms) != std::ssize(result))
      throw Error(name + " gave a wrong product");
    std::ranges::fill(result, 0);
  });
  Figures figures{{"ring", context.report().path == GemmPath::ring ? 1 : 0}};
  for (std::size_t k = 0; k < contenders.size(); ++k) {
    figures.emplace_back(contenders[k].name, 1e-9 * shape.flops() * ranks.size() / seconds[k]);
  }
  return figures;
}

}  // namespace benchmark
