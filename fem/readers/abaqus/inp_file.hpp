#pragma once

// Abaqus's input files, in two steps: from the file to its contents, and from those to a mesh.
// Numbers and names are looked up in the second, since a file may use them before it defines them.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cementite/fem/grid/detail/triple.hpp"
#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/fem/readers/abaqus/inp_lines.hpp"
#include "cementite/fem/readers/abaqus/inp_sections.hpp"

namespace cementite::detail {

/// A rigid motion, as where it takes the origin and the axes.
struct Placement {
  Triple origin = {};
  Triple axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  Triple operator()(const Triple& x) const {
    Triple moved = origin;
    for (int k = 0; k < 9; ++k) moved[k % 3] += x[k / 3] * axes[k / 3][k % 3];
    return moved;
  }
};

struct InpNumber {
  GlobalIndex tag = 0;
  InpPlace place;
};

struct InpNode : InpNumber {
  Triple x = {};
};

struct InpElement : InpNumber {
  const InpType* type = nullptr;
  std::size_t first = 0;  ///< in InpPart::element_nodes
};

/// What one keyword adds to a set or a surface.
struct InpSet {
  enum Kind : std::uint8_t { nodes, elements, surface };

  /// A set's name, or a number, perhaps after an instance's name and a dot.
  struct Name {
    std::string name;
    InpPlace place;
    std::string side = {};  ///< in a surface, in lower case
  };

  /// Of these numbers, those that exist.
  struct Range {
    GlobalIndex first = 0, last = 0, step = 1;
  };

  Kind kind = nodes;
  std::string name;
  InpPlace place;
  std::string instance = {};
  bool internal = false;
  std::vector<InpNumber> numbers = {};
  std::vector<Range> ranges = {};
  std::vector<Name> names = {};
  std::string nodes_of = {};  ///< an element set
};

struct InpPart {
  std::vector<InpNode> nodes;
  std::vector<InpElement> elements;
  std::vector<GlobalIndex> element_nodes;  ///< in the file's order
  std::vector<InpSet> sets;
  std::vector<InpSection> sections;
  std::vector<GlobalIndex> skipped;  ///< the numbers of springs, masses and the like
};

struct InpInstance {
  std::string name;
  std::string part;
  InpPlace place;
  Placement placement = {};
  InpPart own = {};  ///< what it adds to the part
};

struct InpFile {
  std::map<std::string, InpType> types;  ///< this and the parts by their names in lower case
  std::map<std::string, InpPart> parts;
  std::vector<InpInstance> instances;
  InpPart root;                                  ///< all that is in no part and no instance
  std::map<std::string, InpMaterial> materials;  ///< by name in lower case
  std::vector<InpFeature> features;
  std::set<std::string> skipped;  ///< in words: its steps, and its supports outside them
  bool by_meshio = false;         ///< which picks element types by their shapes alone
};

InpFile parse_inp(InpLines& lines);

/// `lines` names places in errors.
MeshData make_mesh(const InpFile& file, const InpLines& lines, const ReadOptions& options);

}  // namespace cementite::detail
