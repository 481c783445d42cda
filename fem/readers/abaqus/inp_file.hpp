#pragma once

// The contents of an Abaqus deck, and the two steps of reading one: parse_inp collects the
// contents, and make_mesh turns them into a mesh. Numbers and names are resolved only in the second
// step, since a deck may use them before it defines them.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cementite/fem/grid/detail/triple.hpp"
#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/fem/readers/abaqus/inp_lines.hpp"
#include "cementite/fem/readers/abaqus/inp_sections.hpp"
#include "cementite/fem/readers/abaqus/inp_ties.hpp"

namespace cementite::detail {

/// A rigid motion, given by the images of the origin and of the three axes.
struct Placement {
  Triple origin = {};
  Triple axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  Triple operator()(const Triple& x) const {
    Triple moved = origin;
    for (int k = 0; k < 9; ++k) moved[k % 3] += x[k / 3] * axes[k / 3][k % 3];
    return moved;
  }
};

/// The number of a node or an element, with the line on which it is written.
struct InpNumber {
  GlobalIndex tag = 0;
  InpLocation location;
};

struct InpNode : InpNumber {
  Triple x = {};
};

struct InpElement : InpNumber {
  const InpType* type = nullptr;
  std::size_t first = 0;  ///< the offset of its nodes in InpPart::element_nodes
};

/// What one keyword adds to a set or a surface.
struct InpSet {
  enum Kind : std::uint8_t { nodes, elements, surface };

  /// A reference to a set, a node or an element, perhaps qualified as in `Instance.Set`.
  struct Name {
    std::string name;
    InpLocation location;
    std::string side = {};  ///< in a surface, the side's label in lower case
  };

  /// A GENERATE range. Numbers in it that the deck does not define are skipped.
  struct Range {
    GlobalIndex first = 0, last = 0, step = 1;
  };

  Kind kind = nodes;
  std::string name;
  InpLocation location;
  std::string instance = {};
  bool internal = false;
  std::vector<InpNumber> numbers = {};
  std::vector<Range> ranges = {};
  std::vector<Name> names = {};
  std::string nodes_of = {};  ///< the name of an element set whose nodes are added
};

struct InpPart {
  std::vector<InpNode> nodes;
  std::vector<InpElement> elements;
  std::vector<GlobalIndex> element_nodes;  ///< in the file's order
  std::vector<InpSet> sets;
  std::vector<InpSection> sections;
  std::vector<GlobalIndex> skipped;  ///< the numbers of springs, masses and the like
  std::vector<InpKeyword> keywords;  ///< with InpReading::keywords
};

struct InpInstance {
  std::string name;
  std::string part;
  InpLocation location;
  Placement placement = {};
  InpPart own = {};  ///< what the instance defines in addition to its part
};

struct InpFile {
  std::map<std::string, InpType> types;  ///< by name in lower case
  std::map<std::string, InpPart> parts;  ///< by name in lower case
  std::vector<InpInstance> instances;
  InpPart root;                                  ///< everything outside parts and instances
  std::map<std::string, InpMaterial> materials;  ///< by name in lower case
  std::vector<InpFeature> features;
  std::vector<InpTie> ties;
  std::set<std::string> skipped;  ///< for a note: what was not read, such as "steps"
  bool by_meshio = false;         ///< meshio picks element types by shape alone
};

/// What becomes of the keywords that do not make the mesh.
enum class InpReading {
  sections,  ///< sections, materials and unsupported features are noted, and the rest is skipped
  keywords,  ///< all are kept as they stand, for a Deck
};

InpFile parse_inp(InpLines& lines, InpReading reading = InpReading::sections);

/// Builds and checks the mesh. `lines` only serves to name files and locations.
MeshData make_mesh(const InpFile& file, const InpLines& lines, const ReadOptions& options);

}  // namespace cementite::detail
