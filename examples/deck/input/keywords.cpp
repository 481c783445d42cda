// The keywords, parameters, elements and load labels that are supported. All others are refused.

#include <algorithm>
#include <set>

#include "deck/input/card.hpp"

namespace deck {
namespace {

enum class Place { model, step, anywhere };

struct KnownKeyword {
  std::string_view name;
  Place place;

  /// Separated by blanks. "op=new|mod" limits the values, where an empty one may stand too.
  std::string_view parameters = {};

  /// The load types that the second field may hold, with '#' for the number of a side.
  std::string_view labels = {};
};

constexpr std::string_view load_parameters = "op=new|mod amplitude timedelay";
constexpr std::string_view film_parameters =
    "op=new|mod amplitude timedelay filmamplitude filmtimedelay";
constexpr std::string_view radiation_parameters =
    "op=new|mod amplitude timedelay radiationamplitude radiationtimedelay";
constexpr std::string_view coupled_parameters =
    "solver direct=|yes|no steadystate deltmx timereset totaltimeatstart";
constexpr std::string_view file_parameters =
    "frequency timepoints global output nset elset outputall lastiterations contactelements "
    "directions variable position";

constexpr KnownKeyword known_keywords[] = {
    {"heading", Place::anywhere},
    {"preprint", Place::anywhere, "echo model history contact"},
    {"element", Place::model, "type elset"},
    // The reader lists these only for parameters that it does not know.
    {"node", Place::anywhere},
    {"nset", Place::anywhere},
    {"elset", Place::anywhere},
    {"surface", Place::anywhere},
    {"material", Place::model, "name"},
    {"elastic", Place::model,
     "type=iso|isotropic|ortho|orthotropic|engineeringconstants|aniso|anisotropic"},
    {"hyperelastic", Place::model,
     "n neohooke mooney-rivlin polynomial reducedpolynomial yeoh ogden arruda-boyce"},
    {"hyperfoam", Place::model, "n"},
    {"plastic", Place::model, "hardening=isotropic|kinematic|combined"},
    {"cyclichardening", Place::model},
    {"density", Place::model},
    {"specificheat", Place::model},
    {"expansion", Place::model, "zero type=iso|isotropic|ortho|orthotropic|aniso|anisotropic"},
    {"conductivity", Place::model, "type=iso|isotropic|ortho|orthotropic|aniso|anisotropic"},
    {"orientation", Place::model, "name definition=coordinates system=r|rectangular|c|cylindrical"},
    {"solidsection", Place::model, "elset material orientation offset=0|0.|0.0"},
    {"transform", Place::model, "nset type=r|c"},
    {"equation", Place::model},
    {"rigidbody", Place::model, "nset elset pinnset tienset refnode rotnode"},
    {"coupling", Place::model, "refnode surface constraintname"},
    {"kinematic", Place::model},
    {"distributing", Place::model, "weightingmethod=uniform"},
    {"distributingcoupling", Place::model, "elset"},
    {"tie", Place::model, "name positiontolerance adjust type=surfacetosurface|nodetosurface"},
    {"initialconditions", Place::model, "type=temperature|stress|plasticstrain"},
    {"physicalconstants", Place::model, "absolutezero stefanboltzmann newtongravity"},
    {"amplitude", Place::anywhere, "name time=totaltime|steptime definition=tabular shiftx shifty"},
    {"timepoints", Place::anywhere, "name time=totaltime|steptime generate"},
    {"boundary", Place::anywhere, "op=new|mod amplitude timedelay fixed type=displacement"},
    {"step", Place::model, "name nlgeom=|yes|on|no perturbation inc incf amplitude=ramp|step"},
    {"endstep", Place::step},
    {"noanalysis", Place::step},
    {"static", Place::step, "solver direct=|yes|no timereset totaltimeatstart"},
    {"frequency", Place::step, "solver storage global eigensolver normalization=mass"},
    {"buckle", Place::step, "solver"},
    {"heattransfer", Place::step,
     "solver direct=|yes|no steadystate deltmx timereset totaltimeatstart frequency storage "
     "end=period"},
    {"coupledtemperature-displacement", Place::step, coupled_parameters},
    {"uncoupledtemperature-displacement", Place::step, coupled_parameters},
    {"cload", Place::step, load_parameters},
    {"cflux", Place::step, load_parameters},
    {"temperature", Place::step, load_parameters},
    {"dload", Place::step, load_parameters, "p p# grav centrif"},
    {"dsload", Place::step, load_parameters, "p"},
    {"dflux", Place::step, load_parameters, "s s# bf"},
    {"dsflux", Place::step, load_parameters, "s"},
    {"film", Place::step, film_parameters, "f f#"},
    {"sfilm", Place::step, film_parameters, "f"},
    {"radiate", Place::step, radiation_parameters, "r r#"},
    {"sradiate", Place::step, radiation_parameters, "r"},
    {"nodeprint", Place::step, "nset frequency timepoints totals=yes|no|only global=yes|no"},
    {"elprint", Place::step, "elset frequency timepoints totals=yes|no|only global=yes|no"},
    {"nodefile", Place::step, file_parameters},
    {"elfile", Place::step, file_parameters},
    {"nodeoutput", Place::step, file_parameters},
    {"elementoutput", Place::step, file_parameters},
    {"output", Place::step, "frequency field history variable op"},
};

/// These change no result of the supported steps.
constexpr std::string_view skipped_keywords[] = {
    "controls",    "restart",      "damping",       "sectionprint", "faceprint",
    "contactfile", "contactprint", "contactoutput", "energyprint",  "energyoutput",
    "energyfile",  "monitor",      "print",         "fileformat"};

bool lists(std::string_view list, char separator, std::string_view word) {
  return std::ranges::count(command::split(list, separator), word) > 0;
}

bool allows(const KnownKeyword& known, const std::string& parameter, const std::string& value) {
  return std::ranges::any_of(command::split(known.parameters, ' '), [&](const std::string& one) {
    return (one == parameter && !one.empty()) ||
           (one.starts_with(parameter + "=") &&
            lists(one.substr(parameter.size() + 1), '|', value));
  });
}

class KeywordCheck {
 public:
  explicit KeywordCheck(Model& model) : model_(model) {}

  void check(const Card& card) {
    const std::string& written = card.keyword().written;
    const auto* known = std::ranges::find(known_keywords, card.name(), &KnownKeyword::name);
    if (known == std::end(known_keywords)) {
      if (std::ranges::count(skipped_keywords, card.name()) == 0 || card.has("read")) {
        refuse(card.location(), written);
      } else if (seen_.insert(card.name()).second) {
        const bool asks = card.name().ends_with("print") || card.name().ends_with("file") ||
                          card.name().ends_with("output");
        model_.notes.push_back(text(model_.deck.describe(card.location()), ": skipped ", written,
                                    asks ? ", so the results that it asks for are not written"
                                         : ", which changes no result"));
      }
      return;
    }
    if (known->place != Place::anywhere && in_step_ != (known->place == Place::step)) {
      refuse(card.location(), written + (in_step_ ? " within a step" : " outside a step"));
    }
    in_step_ = card.name() == "step" || (in_step_ && card.name() != "endstep");
    for (const auto& [parameter, value] : card.keyword().parameters) {
      if (allows(*known, parameter, folded(value))) continue;
      refuse(card.location(),
             text(written, " with ",
                  shown(upper_case(parameter) + (value.empty() ? "" : "=" + value))));
    }
    if (card.name() == "element" && card.has("type") && card.word("type") != "dcoup3d" &&
        !find_element_type(card.word("type"))) {
      refuse(card.location(), "elements of type " + shown(card.value("type")));
    }
    if (card.keyword().moved && (card.name() == "orientation" || card.name() == "transform")) {
      refuse(card.location(), written + " in an instance that is moved");
    }
    if (!known->labels.empty()) check_labels(card, known->labels);
  }

  void finish() const {
    if (n_refused_ == 0) return;
    const std::string more =
        n_refused_ > most_listed ? text("\n  and ", n_refused_ - most_listed, " more") : "";
    throw cementite::InputError(
        text("the deck has what is not supported and would change the answer, so nothing was run:",
             list_, more));
  }

 private:
  static constexpr int most_listed = 100;

  void check_labels(const Card& card, std::string_view labels) {
    const std::vector<std::string> known = command::split(labels, ' ');
    for (const DeckLine& line : card.lines()) {
      if (!Card::gives(line, 1)) card.fail(line.location, "the type of load is missing; add it");
      std::string label = folded(line.fields[1]);
      if (label.size() == 2 && label[1] >= '1' && label[1] <= '6') label[1] = '#';
      if (std::ranges::count(known, label) > 0 && !line.fields[1].ends_with('#')) continue;
      refuse(line.location, text(card.keyword().written, " of type ", shown(line.fields[1])));
    }
  }

  void refuse(DeckLocation at, const std::string& what) {
    if (!seen_.insert(folded(what)).second || ++n_refused_ > most_listed) return;
    list_ += text("\n  ", model_.deck.describe(at), ": ", what);
  }

  Model& model_;
  std::set<std::string> seen_;
  std::string list_;
  int n_refused_ = 0;
  bool in_step_ = false;
};

}  // namespace

std::optional<ElementType> find_element_type(std::string_view name) {
  struct Family {
    std::string_view prefix;
    ElementType::Space space;
    std::string_view members;
  };
  constexpr std::string_view plane = "3 4 4r 6 8 8r";
  constexpr Family families[] = {{"c3d", ElementType::solid, "4 6 8 8r 8i 10 15 20 20r"},
                                 {"cps", ElementType::plane_stress, plane},
                                 {"cpe", ElementType::plane_strain, plane},
                                 {"cax", ElementType::axisymmetric, plane},
                                 {"dc3d", ElementType::solid, "4 6 8 10 15 20"},
                                 {"dc2d", ElementType::plane_strain, "3 4 6 8"},
                                 {"dcax", ElementType::axisymmetric, "3 4 6 8"}};
  for (const auto& [prefix, space, members] : families) {
    if (!name.starts_with(prefix) || !lists(members, ' ', name.substr(prefix.size()))) continue;
    ElementType type{space, Formulation::plain, prefix[0] == 'd'};
    if (name.ends_with('i')) type.formulation = Formulation::incompatible;
    if (name.ends_with('r')) {
      const bool linear = name.ends_with(space == ElementType::solid ? "8r" : "4r");
      type.formulation = linear ? Formulation::mean_strain : Formulation::reduced;
    }
    return type;
  }
  return std::nullopt;
}

void check_keywords(Model& model, const Cards& cards) {
  KeywordCheck check(model);
  for (const Card& card : cards) check.check(card);
  check.finish();
}

}  // namespace deck
