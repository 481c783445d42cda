// Hands out a parsed deck: its keywords as they stand, and its mesh and sets once resolved.

#include "cementite/fem/readers/deck.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/fem/readers/abaqus/inp_model.hpp"
#include "cementite/fem/readers/detail/collapsed_cells.hpp"

namespace cementite {
namespace detail {
namespace {

constexpr std::size_t most_copied_lines = 20'000'000;  // of keywords in parts, over all instances

/// A side's vertices, sorted and without repeats.
std::vector<Index> distinct_vertices(const Index* nodes, const ShapeEntity& side) {
  std::vector<Index> vertices(side.size);
  for (int v = 0; v < side.size; ++v) vertices[v] = nodes[side.vertices[v]];
  std::ranges::sort(vertices);
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

std::vector<GlobalIndex> numbers_in_deck(const InpModel& model, InpSet::Kind kind,
                                         std::size_t size) {
  std::vector<GlobalIndex> numbers(size);
  for (const InpModel::Scope& scope : model.scopes) {
    scope.numbers[kind].for_each(
        [&](GlobalIndex tag, Index number) { numbers[scope.first[kind] + number] = tag; });
  }
  TagTable seen;
  seen.expect(size);
  if (model.scopes.size() > 1 &&
      !std::ranges::all_of(numbers, [&](GlobalIndex tag) { return seen.add(tag); })) {
    std::iota(numbers.begin(), numbers.end(), 1);
  }
  return numbers;
}

DeckMesh mesh_of_model(InpModel& model) {
  DeckMesh mesh;
  mesh.coordinates = std::move(model.coordinates);
  mesh.node_numbers = numbers_in_deck(model, InpSet::nodes, mesh.coordinates.size() / 3);
  mesh.element_numbers = numbers_in_deck(model, InpSet::elements, model.elements.size());
  mesh.nodes.reserve(model.element_nodes.size());
  mesh.first_nodes = {0};
  std::map<const InpType*, int> numbers;
  std::vector<Index> nodes;
  for (const InpModel::Element& element : model.elements) {
    const InpType& type = *element.written->type;
    const auto [entry, fresh] = numbers.try_emplace(&type, static_cast<int>(numbers.size()));
    if (fresh) mesh.type_names.push_back(lower_case(type.written));
    mesh.types.push_back(entry->second);
    nodes.clear();
    for (const int at : type.order) nodes.push_back(model.element_nodes[element.first + at]);
    reduce_collapsed(mesh.kinds.emplace_back(type.kind), nodes);
    mesh.nodes.insert(mesh.nodes.end(), nodes.begin(), nodes.end());
    mesh.first_nodes.push_back(static_cast<Index>(mesh.nodes.size()));
  }
  return mesh;
}

InputFile open_deck(const std::filesystem::path& path) {
  InputFile file(path);
  if (file.left() == 0) cannot_read(path, "the file is empty; copy or export it again");
  return file;
}

}  // namespace
}  // namespace detail

struct Deck::State {
  detail::InpLines lines;
  detail::InpFile file;
  std::vector<DeckKeyword> keywords;
  std::optional<detail::InpModel> model;
  DeckMesh mesh;

  explicit State(const std::filesystem::path& path)
      : lines(detail::open_deck(path)), file(parse_inp(lines, detail::InpReading::keywords)) {
    std::size_t copied = 0;
    for (const detail::InpInstance& instance : file.instances) {
      const auto part = file.parts.find(detail::lower_case(instance.part));
      if (part != file.parts.end()) copy_keywords(part->second, instance, copied);
      copy_keywords(instance.own, instance, copied);
    }
    std::ranges::move(file.root.keywords, std::back_inserter(keywords));
  }

  void copy_keywords(const detail::InpPart& part, const detail::InpInstance& instance,
                     std::size_t& copied) {
    const detail::Placement still;
    for (const DeckKeyword& keyword : part.keywords) {
      copied += keyword.lines.size() + 10;
      if (copied > detail::most_copied_lines) {
        lines.fail_at(instance.location, "the instances repeat too many lines of their parts");
      }
      DeckKeyword& copy = keywords.emplace_back(keyword);
      copy.instance = detail::lower_case(instance.name);
      copy.in_part = true;
      copy.moved = instance.placement.origin != still.origin ||
                   !std::ranges::equal(instance.placement.axes, still.axes);
    }
  }

  detail::InpModel& resolved() {
    if (!model) mesh = detail::mesh_of_model(model.emplace(file, lines));
    return *model;
  }

  detail::InpModel::Scope& scope_of(const DeckKeyword& keyword) {
    return keyword.in_part ? *resolved().instance(keyword.instance) : resolved().scopes.back();
  }

  std::vector<Index> find(detail::InpSet::Kind kind, const std::string& name,
                          const DeckKeyword& keyword, DeckLocation at) {
    return resolved().find(scope_of(keyword), kind, {detail::unquoted(name), at});
  }
};

Deck::Deck(const std::filesystem::path& path) : state_(std::make_unique<State>(path)) {}
Deck::Deck(Deck&&) noexcept = default;
Deck& Deck::operator=(Deck&&) noexcept = default;
Deck::~Deck() = default;

const std::vector<DeckKeyword>& Deck::keywords() const { return state_->keywords; }

const std::vector<std::string>& Deck::files() const { return state_->lines.files(); }

const DeckMesh& Deck::mesh() {
  state_->resolved();
  return state_->mesh;
}

std::vector<Index> Deck::nodes(const std::string& name, const DeckKeyword& keyword,
                               DeckLocation at) {
  return state_->find(detail::InpSet::nodes, name, keyword, at);
}

std::vector<Index> Deck::elements(const std::string& name, const DeckKeyword& keyword,
                                  DeckLocation at) {
  return state_->find(detail::InpSet::elements, name, keyword, at);
}

std::vector<GlobalIndex> Deck::undefined_nodes(const std::string& name) {
  const detail::TagTable& defined = state_->resolved().scopes.back().numbers[detail::InpSet::nodes];
  if (defined.size() == 0 || !state_->file.instances.empty()) return {};
  const GlobalIndex largest = std::ranges::max(state_->mesh.node_numbers);
  std::vector<GlobalIndex> numbers;
  for (const detail::InpSet& set : state_->file.root.sets) {
    if (set.kind != detail::InpSet::nodes ||
        detail::lower_case(set.name) != detail::lower_case(name))
      continue;
    for (const auto& [first, last, step] : set.ranges) {
      const GlobalIndex count = first > largest ? 0 : (std::min(last, largest) - first) / step + 1;
      for (GlobalIndex k = 0; k < count && numbers.size() < 1'000'000; ++k) {
        if (defined.find(first + k * step) < 0) numbers.push_back(first + k * step);
      }
    }
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

std::optional<std::vector<FacetIndex>> Deck::surface(const std::string& name,
                                                     const DeckKeyword& keyword) {
  std::string own = detail::lower_case(detail::unquoted(name));
  const detail::InpModel::Scope* scope = &state_->scope_of(keyword);
  if (const std::size_t dot = own.find('.');
      !scope->sets[detail::InpSet::surface].contains(own) && dot != std::string::npos) {
    scope = state_->model->instance(own.substr(0, dot));
    own.erase(0, dot + 1);
  }
  if (scope == nullptr || !scope->sets[detail::InpSet::surface].contains(own)) return std::nullopt;
  std::vector<FacetIndex> facets;
  for (const auto& [written, members] : scope->sets[detail::InpSet::surface].at(own).sides) {
    const std::string& label = written->side;
    if (label.size() != 2 || label[0] != 's') {
      fail(written->location, "this line of the surface needs a side from S1 to S6; add it");
    }
    for (const Index element : members) {
      if (const auto found = facet(element, label[1] - '0', written->location)) {
        facets.push_back({element, *found});
      }
    }
  }
  std::ranges::sort(facets);
  facets.erase(std::unique(facets.begin(), facets.end()), facets.end());
  return facets;
}

std::optional<int> Deck::facet(Index element, int side, DeckLocation at) {
  const detail::InpModel& model = state_->resolved();
  const detail::InpModel::Element& own = model.elements.at(element);
  const auto written = find_inp_side(
      *own.written->type, std::string{'s', static_cast<char>('0' + std::clamp(side, 0, 9))});
  if (!written) fail(at, detail::text(model.describe(element), " has no side ", side, "; mend it"));
  const auto wanted = detail::distinct_vertices(&model.element_nodes[own.first], *written);
  const DeckMesh& cells = state_->mesh;
  const ReferenceShape shape = reference_shape(cells.kinds[element].shape);
  for (int f = 0; f < shape.n_facets; ++f) {
    const Index* nodes = &cells.nodes[cells.first_nodes[element]];
    if (detail::distinct_vertices(nodes, shape.facets[f]) == wanted) return f;
  }
  return std::nullopt;
}

std::string Deck::describe_element(Index element) { return state_->resolved().describe(element); }

std::string Deck::describe(DeckLocation at) const { return state_->lines.describe(at); }

void Deck::fail(DeckLocation at, const std::string& message) const {
  state_->lines.fail_at(at, message);
}

double Deck::real(std::string_view word, DeckLocation at) const {
  const auto value = detail::to_real(word);
  if (value && std::isfinite(*value)) return *value;
  fail(at, "expected a finite number, but found " + detail::in_quotes(word) + "; mend it");
}

GlobalIndex Deck::integer(std::string_view word, DeckLocation at) const {
  if (const auto value = detail::to_integer(word)) return *value;
  fail(at, "expected a whole number, but found " + detail::in_quotes(word) + "; mend it");
}

}  // namespace cementite
