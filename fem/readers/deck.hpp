#pragma once

// An Abaqus or CalculiX deck as a whole: its mesh, its sets and all its other keywords. This header
// needs no Kokkos.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite {

/// A line of a deck. `file` indexes Deck::files(), and `line` counts from 1.
struct DeckLocation {
  int file = 0;
  unsigned line = 0;
};

/// A data line. Its fields are trimmed, and trailing empty ones are dropped, but there is one at
/// least.
struct DeckLine {
  std::vector<std::string> fields;
  DeckLocation location;
};

struct DeckKeyword {
  std::string name;     ///< in lower case and without blanks, as are the parameters' names
  std::string written;  ///< as the deck spells it, for messages
  std::map<std::string, std::string> parameters;
  DeckLocation location;
  std::vector<DeckLine> lines = {};
  std::string instance = {};  ///< in lower case: the one whose names and numbers the keyword uses
  bool in_part = false;       ///< whether it stands in a part or an instance
  bool moved = false;         ///< whether that instance is translated or rotated
};

/// The nodes and elements in the deck's order, instance after instance. Nothing is checked or
/// mended, except that a collapsed element gets its true shape. Elements that give no cells, such
/// as springs, are left out.
struct DeckMesh {
  std::vector<double> coordinates;           ///< [node][3]
  std::vector<GlobalIndex> node_numbers;     ///< the deck's; from 1 upwards if instances share some
  std::vector<GlobalIndex> element_numbers;  ///< likewise
  std::vector<std::string> type_names;       ///< in lower case, such as "c3d20r"
  std::vector<int> types;                    ///< [element]: an index into `type_names`
  std::vector<CellKind> kinds;               ///< [element]
  std::vector<Index> first_nodes;            ///< [element + 1]: offsets into `nodes`
  std::vector<Index> nodes;                  ///< in the order of a grid's cells
};

/// Reads a deck with the parser of `read_grid`, but interprets only the mesh and its sets. The
/// caller gives the other keywords their meaning. All errors are InputErrors with file and line.
class Deck {
 public:
  explicit Deck(const std::filesystem::path& path);
  Deck(Deck&&) noexcept;
  Deck& operator=(Deck&&) noexcept;
  ~Deck();

  /// The keywords that the reader has not used up. Those of a part come first, once for each of its
  /// instances. An *Element is listed for its type, and has its lines if it gives no cells. Another
  /// keyword of the mesh is listed, with no lines, for each parameter that the reader does not
  /// know.
  [[nodiscard]] const std::vector<DeckKeyword>& keywords() const;

  /// The main file, and all that it includes.
  [[nodiscard]] const std::vector<std::string>& files() const;

  /// The first call of this or of the functions up to `describe_element` resolves the deck's
  /// numbers and sets, so you can judge the keywords before that.
  const DeckMesh& mesh();

  /// The members of a set, or the one node or element of that number, as indices into the mesh.
  /// `keyword` says in which instance to look, and `at` where the name stands.
  std::vector<Index> nodes(const std::string& name, const DeckKeyword& keyword, DeckLocation at);
  std::vector<Index> elements(const std::string& name, const DeckKeyword& keyword, DeckLocation at);

  /// The numbers, up to the largest node's, that the GENERATE ranges of a node set name but the
  /// deck does not define. They ascend, and there are a million at most.
  std::vector<GlobalIndex> undefined_nodes(const std::string& name);

  /// The sides of a surface of elements, or nothing if there is no such surface. A surface of nodes
  /// is a node set.
  std::optional<std::vector<FacetIndex>> surface(const std::string& name,
                                                 const DeckKeyword& keyword);

  /// The facet that is an element's side S1, S2 and so on. A collapsed side gives nothing.
  std::optional<int> facet(Index element, int side, DeckLocation at);

  /// Names an element for a message, as in "element 7 of Block-1 (a.inp, line 20)".
  std::string describe_element(Index element);

  /// Formats a location as "part.inp, line 7".
  [[nodiscard]] std::string describe(DeckLocation at) const;
  [[noreturn]] void fail(DeckLocation at, const std::string& message) const;

  /// Parse a word as a finite number, perhaps with a Fortran exponent, or as a whole number.
  [[nodiscard]] double real(std::string_view word, DeckLocation at) const;
  [[nodiscard]] GlobalIndex integer(std::string_view word, DeckLocation at) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
