// Writes traffic files. Any driver may record its halo exchange, so this is not part of the fabric
// test's library, which reads them.

#include <iomanip>
#include <sstream>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/fabric/traffic.hpp"
#include "cementite/parallel/halo/traffic_columns.hpp"

namespace cementite {
namespace {

// A comment as a field. An apostrophe in front keeps a spreadsheet from running it as a formula.
std::string comment_field(const std::string& words) {
  const std::string field =
      detail::traffic_columns::looks_like_formula(words) ? '\'' + words : words;
  const bool plain =
      field.find_first_of(",;\"\t\r\n") == std::string::npos && detail::trimmed(field) == field;
  return plain ? field : detail::text(std::quoted(field, '"', '"'));
}

}  // namespace

std::string to_csv(const TrafficPattern& traffic, const std::vector<CopyResult>& results) {
  using namespace detail::traffic_columns;
  if (!results.empty() && results.size() != traffic.size()) {
    throw InputError(detail::text("there are ", results.size(), " results for ", traffic.size(),
                                  " lines of traffic"));
  }
  std::ostringstream out;
  for (int k = 0; k <= (results.empty() ? comment : result); ++k)
    out << (k > 0 ? "," : "") << titles[k];
  for (std::size_t k = 0; k < traffic.size(); ++k) {
    const FabricCopy& copy = traffic[k].copy;
    if (copy.method == CopyMethod::multicast_add || copy.method == CopyMethod::multicast_sum) {
      throw InputError("a traffic file cannot hold a multicast that adds");
    }
    const bool latency = copy.method == CopyMethod::latency;
    out << '\n'
        << traffic[k].id << (latency ? ",latency," : ",bandwidth,") << copy.source << ','
        << copy.destination << ',' << copy.iterations << ','
        << memories[static_cast<int>(copy.source_memory)] << ',';
    if (latency) {
      out << "ignored,ignored,ignored,ignored";
    } else {
      out << memories[static_cast<int>(copy.destination_memory)]
          << (copy.write ? ",write," : ",read,")
          << std::array{"ce,", "sm,", "multicast,"}[static_cast<int>(copy.method)] << copy.bytes;
    }
    out << ',' << comment_field(traffic[k].comment);
    if (!results.empty()) out << ',' << std::setprecision(6) << results[k].value;
  }
  return out.str() + '\n';
}

void write_traffic(const std::filesystem::path& path, const TrafficPattern& traffic,
                   const std::vector<CopyResult>& results) {
  AtomicFile file(path);
  file.write(to_csv(traffic, results));
  file.commit();
}

}  // namespace cementite
