// Reads a traffic file on one rank, for all ranks.

#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/fabric/traffic.hpp"

namespace cementite {

TrafficPattern read_traffic(const Communicator& ranks, const std::filesystem::path& path,
                            const TrafficDefaults& defaults) {
  std::string content;
  agree_on_errors(ranks, [&] {
    if (ranks.rank() == 0) content = detail::read_text_file(path);
  });
  return parse_traffic(ranks.concatenate(content), path.string(), ranks.size(), defaults);
}

}  // namespace cementite
