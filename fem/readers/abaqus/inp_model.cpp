// Copies each instance's part into the model, and expands its sets, surfaces and sections.

#include "cementite/fem/readers/abaqus/inp_model.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {
namespace {

constexpr const char* nouns[] = {"node", "element"};

std::string within(const InpModel::Scope& scope) {
  return scope.name.empty() ? "" : text(" of ", printable(scope.name));
}

void drop_repeats(std::vector<Index>& members) {
  if (std::ranges::adjacent_find(members, std::greater_equal{}) == members.end()) return;
  TagTable seen;
  seen.expect(members.size());
  std::erase_if(members, [&](Index member) { return !seen.add(member); });
}

}  // namespace

InpModel::InpModel(const InpFile& file, const InpLines& lines) : lines_(lines) {
  check_size(file);
  for (const InpInstance& instance : file.instances) {
    add_scope(instance.name, {&part_of(file, instance), &instance.own}, instance.placement);
    if (instances_.try_emplace(lower_case(instance.name), &scopes.back()).second) continue;
    lines_.fail_at(instance.location,
                   text("two instances are called '", printable(instance.name), "'; rename one"));
  }
  add_scope("", {&file.root}, {});
}

const InpPart& InpModel::part_of(const InpFile& file, const InpInstance& instance) const {
  const auto part = file.parts.find(lower_case(instance.part));
  if (part == file.parts.end()) {
    lines_.fail_at(instance.location,
                   text("there is no part '", printable(instance.part), "'; mend the name"));
  }
  return part->second;
}

void InpModel::check_size(const InpFile& file) const {
  std::size_t nodes = 0;
  std::size_t pairs = 0;
  const auto count = [&](const InpPart& part, InpLocation location) {
    nodes += part.nodes.size();
    pairs += part.element_nodes.size();
    if (std::max(nodes, pairs) <= max_mesh_entries) return;
    lines_.fail_at(location,
                   text("the mesh grows to ", nodes, " nodes and ", pairs,
                        " element-node pairs, more than 32 bits can number; use a smaller one"));
  };
  count(file.root, lines_.location());
  for (const InpInstance& instance : file.instances) {
    count(part_of(file, instance), instance.location);
    count(instance.own, instance.location);
  }
}

void InpModel::add_scope(const std::string& name, const std::vector<const InpPart*>& parts,
                         const Placement& placement) {
  Scope& scope = scopes.emplace_back();
  scope.name = name;
  scope.first[InpSet::nodes] = static_cast<Index>(coordinates.size() / 3);
  scope.first[InpSet::elements] = static_cast<Index>(elements.size());
  for (const InpPart* part : parts) {
    scope.numbers[InpSet::nodes].expect(part->nodes.size());
    for (const InpNode& node : part->nodes) {
      add_number(InpSet::nodes, node);
      for (const double x : placement(node.x)) {
        if (!std::isfinite(x)) lines_.fail_at(node.location, "placing the node overflows; mend it");
        coordinates.push_back(x);
      }
    }
  }
  for (const InpPart* part : parts) add_elements(*part);
  // Surfaces come last, so that the sets that they refer to are complete.
  for (const bool surfaces : {false, true}) {
    for (const InpPart* part : parts) {
      for (const InpSet& set : part->sets) {
        if ((set.kind == InpSet::surface) == surfaces) add_set(set);
      }
    }
  }
  for (const InpPart* part : parts) add_sections(*part);
}

// As in CalculiX, the later of two sections wins.
void InpModel::add_sections(const InpPart& part) {
  for (const InpSection& section : part.sections) {
    for (const Index element :
         find(scopes.back(), InpSet::elements, InpSet::Name{section.elements, section.location})) {
      elements[element].section = &section;
    }
  }
}

bool InpModel::is_skipped(const Scope& scope, InpSet::Kind kind, GlobalIndex tag) {
  return kind == InpSet::elements && scope.skipped.find(tag) >= 0 &&
         scope.numbers[kind].find(tag) < 0;
}

void InpModel::add_number(InpSet::Kind kind, const InpNumber& number) {
  if (scopes.back().numbers[kind].add(number.tag)) return;
  lines_.fail_at(number.location, text("two ", nouns[kind], "s", within(scopes.back()),
                                       " have the number ", number.tag, "; give each its own"));
}

void InpModel::add_elements(const InpPart& part) {
  Scope& scope = scopes.back();
  for (const GlobalIndex tag : part.skipped) scope.skipped.add(tag);
  scope.numbers[InpSet::elements].expect(part.elements.size());
  for (const InpElement& element : part.elements) {
    add_number(InpSet::elements, element);
    elements.push_back(
        {&element, static_cast<Index>(element_nodes.size()), static_cast<int>(scopes.size()) - 1});
    for (std::size_t n = 0; n < element.type->order.size(); ++n) {
      element_nodes.push_back(
          find(scope, InpSet::nodes,
               InpNumber{part.element_nodes[element.first + n], element.location}));
    }
  }
}

void InpModel::add_set(const InpSet& written) {
  Scope& own = scopes.back();
  Scope* from = &own;
  if (!written.instance.empty()) {
    from = instance(lower_case(written.instance));
    if (from == nullptr) {
      lines_.fail_at(written.location, text("there is no instance '", printable(written.instance),
                                            "'; mend the name"));
    }
  }
  Set& set = own.sets[written.kind][lower_case(written.name)];
  if (set.name.empty()) {
    count_set_work(64, written.location);  // a nominal cost for its name and its map entry
    set.name = own.name.empty() ? written.name : own.name + "." + written.name;
    set.hidden = written.internal && written.name.starts_with('_');
  }
  const InpSet::Kind kind = written.kind == InpSet::nodes ? InpSet::nodes : InpSet::elements;
  for (const InpSet::Name& name : written.names) {
    std::vector<Index> members = find(*from, kind, name);
    if (written.kind == InpSet::surface) {
      set.sides.push_back({&name, std::move(members)});
    } else {
      set.members.insert(set.members.end(), members.begin(), members.end());
    }
  }
  count_set_work(written.numbers.size() + 1, written.location);
  for (const InpNumber& number : written.numbers) {
    if (!is_skipped(*from, kind, number.tag)) set.members.push_back(find(*from, kind, number));
  }
  const TagTable& numbers = from->numbers[kind];
  for (const InpSet::Range& range : written.ranges) {
    const GlobalIndex first = range.first;
    const GlobalIndex step = range.step;
    const auto add = [&](GlobalIndex tag, Index number) {
      if (number < 0 || tag < first || tag > range.last || (tag - first) % step != 0) return;
      set.members.push_back(from->first[kind] + number);
    };
    const GlobalIndex count = (range.last - first) / step + 1;
    count_set_work(std::min<GlobalIndex>(count, numbers.size()), written.location);
    if (count > numbers.size()) {
      numbers.for_each(add);
    } else {
      for (GlobalIndex i = 0; i < count; ++i) add(first + i * step, numbers.find(first + i * step));
    }
  }
  if (written.nodes_of.empty()) return;
  for (const Index element :
       find(*from, InpSet::elements, InpSet::Name{written.nodes_of, written.location})) {
    const std::size_t size = elements[element].written->type->order.size();
    count_set_work(size, written.location);
    std::copy_n(&element_nodes[elements[element].first], size, std::back_inserter(set.members));
  }
}

Index InpModel::find(const Scope& scope, InpSet::Kind kind, const InpNumber& number) const {
  const Index found = scope.numbers[kind].find(number.tag);
  if (found >= 0) return scope.first[kind] + found;
  lines_.fail_at(number.location, text("there is no ", nouns[kind], " ", number.tag, within(scope),
                                       "; define it, or mend the number"));
}

std::vector<Index> InpModel::find(Scope& scope, InpSet::Kind kind, const InpSet::Name& name) {
  const std::string whole = lower_case(name.name);
  Scope* where = &scope;
  // Names may contain dots. Try the whole name first, and then split it at each dot in turn into an
  // instance and a name within that instance.
  for (std::size_t start = 0; start <= std::min<std::size_t>(whole.size(), 1024);) {
    if (where != nullptr) {
      const std::string own = whole.substr(start);
      if (const auto tag = to_integer(own); tag && *tag >= 0) {
        count_set_work(1, name.location);
        if (is_skipped(*where, kind, *tag)) return {};
        return {find(*where, kind, InpNumber{*tag, name.location})};
      }
      if (const auto set = where->sets[kind].find(own); set != where->sets[kind].end()) {
        std::vector<Index>& members = set->second.members;
        count_set_work(members.size() + 1, name.location);
        drop_repeats(members);
        return members;
      }
    }
    const std::size_t dot = whole.find('.', start);
    if (dot == std::string::npos) break;
    where = instance(whole.substr(0, dot));
    start = dot + 1;
  }
  lines_.fail_at(name.location,
                 text("there is no ", nouns[kind], " set '", printable(name.name), "'",
                      within(scope), "; define it before this line, or mend the name"));
}

InpModel::Scope* InpModel::instance(const std::string& name) const {
  const auto found = instances_.find(name);
  return found == instances_.end() ? nullptr : found->second;
}

void InpModel::count_set_work(std::size_t steps, InpLocation location) {
  set_work_ += steps;
  if (set_work_ <= max_set_members) return;
  lines_.fail_at(location, text("the sets list more than ", max_set_members,
                                " members in all; take out those that you do not need"));
}

std::string InpModel::describe(Index element) const {
  const InpElement& written = *elements[element].written;
  return text("element ", written.tag, within(scopes[elements[element].scope]), " (",
              lines_.describe(written.location), ")");
}

}  // namespace cementite::detail
