#pragma once

// The step between parsing a deck and building its mesh: instantiates parts, and resolves
// references.

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "cementite/fem/readers/abaqus/inp_file.hpp"
#include "cementite/fem/readers/detail/tag_table.hpp"

namespace cementite::detail {

/// A deck with its instances placed, and all numbers and names resolved. Nodes and elements are
/// numbered instance by instance, followed by those outside all instances. Members called `written`
/// point into the InpFile, which must outlive the model.
class InpModel {
 public:
  InpModel(const InpFile& file, const InpLines& lines);

  struct Element {
    const InpElement* written = nullptr;
    Index first = 0;  ///< the offset of its nodes in element_nodes
    int scope = 0;
    const InpSection* section = nullptr;
  };

  /// One data line of a surface: the same side of each of these elements.
  struct Sides {
    const InpSet::Name* written = nullptr;
    std::vector<Index> elements;
  };

  struct Set {
    std::string name;     ///< as first spelled in the deck, prefixed with its instance's name
    bool hidden = false;  ///< an internal set of Abaqus/CAE
    std::vector<Index> members;
    std::vector<Sides> sides;
  };

  /// An instance, or everything outside the instances. Each scope has its own numbers and names.
  struct Scope {
    std::string name;
    TagTable numbers[2];                 ///< [InpSet::Kind]: from the deck's numbers to the scope's
    Index first[2] = {};                 ///< [InpSet::Kind]: the model's index of the scope's first
    TagTable skipped;                    ///< elements that give no cells; sets omit them
    std::map<std::string, Set> sets[3];  ///< [InpSet::Kind], by name in lower case
  };

  /// Names an element for a message, as in "element 7 of Block-1 (a.inp, line 20)".
  [[nodiscard]] std::string describe(Index element) const;

  /// The nodes or elements that a name or a number stands for, each once and in the deck's order.
  std::vector<Index> find(Scope& scope, InpSet::Kind kind, const InpSet::Name& name);

  /// The instance of that name in lower case, or null.
  [[nodiscard]] Scope* instance(const std::string& name) const;

  std::vector<double> coordinates;  ///< [node][3]
  std::vector<Element> elements;
  std::vector<Index> element_nodes;  ///< in the file's order
  std::deque<Scope> scopes;

 private:
  void check_size(const InpFile& file) const;
  [[nodiscard]] const InpPart& part_of(const InpFile& file, const InpInstance& instance) const;
  void add_scope(const std::string& name, const std::vector<const InpPart*>& parts,
                 const Placement& placement);
  void add_number(InpSet::Kind kind, const InpNumber& number);
  void add_elements(const InpPart& part);
  void add_set(const InpSet& written);
  void add_sections(const InpPart& part);
  [[nodiscard]] static bool is_skipped(const Scope& scope, InpSet::Kind kind, GlobalIndex tag);
  [[nodiscard]] Index find(const Scope& scope, InpSet::Kind kind, const InpNumber& number) const;

  /// Counts the work of expanding sets, and throws above max_set_members. Sets that include other
  /// sets can grow exponentially with the length of the deck.
  void count_set_work(std::size_t steps, InpLocation location);

  const InpLines& lines_;
  std::map<std::string, Scope*> instances_;  // by name in lower case
  std::size_t set_work_ = 0;
};

}  // namespace cementite::detail
