// The built-in node layouts, the conversion of CPU indices, and the validation of a cluster.

#include "cementite/parallel/binding/node.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/binding/hwloc.hpp"

namespace cementite {
namespace {

using detail::text;

// Builds a layout from a synthetic description for hwloc, which cannot express GPUs. The cores form
// groups of `group_size`, and GPU g is near the group `group_of_gpu[g]`.
NodeLayout synthetic_node(const char* description, int group_size,
                          const std::vector<int>& group_of_gpu) {
  NodeLayout node = detail::load_layout(detail::LayoutSource::synthetic, description);
  for (const int group : group_of_gpu) {
    NumberSet& threads = node.gpus.emplace_back();
    for (int core = group * group_size; core < (group + 1) * group_size; ++core) {
      threads.insert(node.cores[core].threads.begin(), node.cores[core].threads.end());
    }
  }
  return node;
}

}  // namespace

std::string to_string(const NumberSet& numbers) {
  std::string list;
  for (const int number : numbers) {
    const bool continues = numbers.contains(number - 1);
    if (continues && numbers.contains(number + 1)) continue;
    if (!list.empty()) list += continues ? '-' : ',';
    list += std::to_string(number);
  }
  return list.empty() ? "-" : list;
}

NodeLayout NodeLayout::named(const std::string& name) {
  if (name == "here") return detail::load_layout(detail::LayoutSource::machine, name);
  if (name == "dgx")
    return synthetic_node("pack:2 numa:4 core:16 pu:2(indexes=2*128:1*2)", 16,
                          {3, 3, 1, 1, 7, 7, 5, 5});
  if (name == "summit") {
    NodeLayout node = synthetic_node("pack:2 [numa] core:22 pu:4", 22, {0, 0, 0, 1, 1, 1});
    node.cores[21].isolated = node.cores[43].isolated = true;
    return node;
  }
  if (std::error_code ignored; !std::filesystem::exists(name, ignored)) {
    throw InputError(text("there is no node ", detail::in_quotes(name),
                          "; give summit, dgx, here, or a file from 'lstopo node.xml'"));
  }
  return detail::load_layout(detail::LayoutSource::xml, name);
}

int NodeLayout::full_smt() const {
  std::size_t most = 0;
  for (const Core& core : cores) most = std::max(most, core.threads.size());
  return static_cast<int>(most);
}

std::vector<int> NodeLayout::usable_threads(int smt) const {
  if (smt < 1 || smt > full_smt()) {
    throw InputError(
        text("the SMT level is ", smt, ", but this node has the levels 1 to ", full_smt()));
  }
  std::vector<int> usable;
  for (const Core& core : cores) {
    if (core.isolated) continue;
    usable.insert(usable.end(), core.threads.begin(),
                  core.threads.begin() + std::min<std::ptrdiff_t>(smt, std::ssize(core.threads)));
  }
  return usable;
}

std::optional<int> NodeLayout::to_physical(int logical, int smt) const {
  const std::vector<int> usable = usable_threads(smt);
  if (logical < 0 || logical >= std::ssize(usable)) return std::nullopt;
  return usable[logical];
}

std::optional<int> NodeLayout::to_logical(int physical, int smt) const {
  const std::vector<int> usable = usable_threads(smt);
  const auto found = std::ranges::find(usable, physical);
  if (found == usable.end()) return std::nullopt;
  return static_cast<int>(found - usable.begin());
}

Cluster::Cluster(NodeLayout node, std::vector<std::string> hosts, int smt)
    : node_(std::move(node)), hosts_(std::move(hosts)), smt_(smt == 0 ? node_.full_smt() : smt) {
  if (node_.usable_threads(smt_).empty() || hosts_.empty())
    throw InputError("a plan needs a host, and a core that is not isolated");
  std::set<std::string> seen;
  for (const std::string& host : hosts_) {
    const auto fits = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
    };
    if (host.empty() || host[0] == '-' || !std::ranges::all_of(host, fits)) {
      throw InputError(text(detail::in_quotes(host),
                            " is no name of a host; list them as in node01,node02 or node[01-02]"));
    }
    if (!seen.insert(detail::lower_case(host)).second)
      throw InputError(text("the host ", host, " is listed twice"));
  }
}

std::optional<int> Cluster::find_host(const std::string& name) const {
  const std::string wanted = detail::lower_case(name);
  std::optional<int> loosely;
  for (int k = 0; k < std::ssize(hosts_); ++k) {
    const std::string host = detail::lower_case(hosts_[k]);
    if (host == wanted) return k;
    if (!loosely && (host.starts_with(wanted + '.') || wanted.starts_with(host + '.'))) loosely = k;
  }
  return loosely;
}

std::string this_host() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

}  // namespace cementite
