#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "cementite/fem/readers/abaqus/inp_file.hpp"
#include "cementite/fem/readers/detail/tag_table.hpp"

namespace cementite::detail {

/// An Abaqus file with its instances placed, and all numbers and names looked up. Nodes and
/// elements are numbered through all instances, and then come those outside them.
class InpModel {
 public:
  InpModel(const InpFile& file, const InpLines& lines);

  struct Element {
    const InpElement* written = nullptr;
    Index first = 0;  ///< in element_nodes
    int scope = 0;
    const InpSection* section = nullptr;
  };

  /// One line of a surface.
  struct Sides {
    const InpSet::Name* written = nullptr;
    std::vector<Index> elements;
  };

  struct Set {
    std::string name;  ///< as it was first spelled, after that of its instance
    bool hidden = false;
    std::vector<Index> members;
    std::vector<Sides> sides;
  };

  /// An instance, or all that is outside them. Each has its own numbers and names.
  struct Scope {
    std::string name;
    TagTable numbers[2];  ///< this and the next two by InpSet::Kind
    Index first[2] = {};
    TagTable skipped;                    ///< elements that give no cells, which sets pass over
    std::map<std::string, Set> sets[3];  ///< by name in lower case
  };

  /// "element 7 of Block-1 (a.inp, line 20)"
  [[nodiscard]] std::string describe(Index element) const;

  std::vector<double> coordinates;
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
  std::vector<Index> find(Scope& scope, InpSet::Kind kind, const InpSet::Name& name);
  void spend(std::size_t steps, InpPlace place);

  const InpLines& lines_;
  std::map<std::string, Scope*> instances_;  // by name in lower case
  std::size_t spent_ = 0;
};

}  // namespace cementite::detail
