#include "command/command_line.hpp"

#include <CLI/CLI.hpp>
#include <map>

#include "cementite/core/version.hpp"

namespace command {

struct CommandLine::Parser {
  CLI::App app;
  std::map<std::string, std::vector<std::string>> values;
  std::vector<std::string> passed_on;
};

CommandLine::CommandLine(const std::string& name, const std::string& description,
                         const std::string& footer)
    : parser_(std::make_shared<Parser>()) {
  CLI::App& app = parser_->app;
  app.name(name)->description(description)->footer(footer);
  app.get_formatter()->column_width(34);
  app.set_version_flag("--version", name + " (Cementite) " + cementite::library_version());
}

void CommandLine::declare(const std::string& group, const std::string& option,
                          const std::string& form, const std::string& help) {
  auto* declared =
      parser_->app.add_option(option, parser_->values[option.substr(option.find("--"))], help);
  declared->type_name(form)->group(group)->take_all();
  if (!form.ends_with(" ...")) declared->expected(1)->allow_extra_args(false);
}

void CommandLine::declare_flag(const std::string& group, const std::string& option,
                               const std::string& help) {
  parser_->app.add_flag(option)->description(help)->group(group)->disable_flag_override();
}

bool CommandLine::parse(int argc, char** argv) {
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  if (dashes != end) parser_->passed_on.assign(dashes + 1, end);
  try {
    parser_->app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& request) {
    parser_->app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw cementite::InputError(std::string(error.what()) + "; see " + name() + " --help");
  }
  return true;
}

const std::vector<std::string>& CommandLine::passed_on() const { return parser_->passed_on; }

const std::string& CommandLine::name() const { return parser_->app.get_name(); }

bool CommandLine::has(const std::string& option) const { return parser_->app.count(option) > 0; }

std::vector<Argument> CommandLine::all(const std::string& option) const {
  std::vector<Argument> uses;
  for (const auto& value : parser_->values.at(option)) uses.push_back({option, value});
  return uses;
}

std::optional<Argument> CommandLine::last(const std::string& option) const {
  const auto uses = all(option);
  if (uses.empty()) return std::nullopt;
  return uses.back();
}

}  // namespace command
