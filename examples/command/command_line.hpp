#pragma once

// A command line as text, and errors that quote it. This header needs no Kokkos.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "cementite/core/error.hpp"
#include "command/text.hpp"

namespace command {

/// One use of an option.
struct Argument {
  std::string option;
  std::string value;

  [[noreturn]] void reject(const std::string& why) const {
    throw cementite::InputError(option + " '" + value + "': " + why);
  }

  template <class T>
  [[nodiscard]] T number(std::string_view text) const {
    std::string_view digits = text;
    if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
    T result = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, result);
    const std::string quoted = command::text("'", text, "'");
    if (error == std::errc::result_out_of_range) reject(quoted + " is out of range");
    if (error != std::errc{} || stop != end || !std::isfinite(result)) {
      reject(quoted + " is not a " + (std::is_integral_v<T> ? "whole" : "finite") + " number");
    }
    return result;
  }

  template <class T>
  [[nodiscard]] std::vector<T> numbers(std::string_view text) const {
    std::vector<T> result;
    for (const std::string& word : split(text, ',')) result.push_back(number<T>(word));
    return result;
  }

  /// All before the last '=', so that a set's name may hold one.
  [[nodiscard]] std::optional<std::string> set() const {
    const std::size_t sign = value.rfind('=');
    if (sign == std::string::npos) return std::nullopt;
    if (sign == 0) reject("the name of a set is missing before the '='");
    return value.substr(0, sign);
  }

  [[nodiscard]] std::string required_set(const std::string& form) const {
    const auto name = set();
    if (!name) reject("expected " + form);
    return *name;
  }

  [[nodiscard]] std::string after_set() const { return value.substr(value.rfind('=') + 1); }
};

class CommandLine {
 public:
  CommandLine(const std::string& name, const std::string& description, const std::string& footer);

  /// --help lists options by group. An option such as "-s,--suite"
  /// goes by its long name from then on, and one whose form ends in " ..." takes several words.
  void declare(const std::string& group, const std::string& option, const std::string& form,
               const std::string& help);
  void declare_flag(const std::string& group, const std::string& option, const std::string& help);

  /// Returns false once it has answered --help or --version.
  bool parse(int argc, char** argv);

  /// The words after a bare `--`, which are not ours to read.
  [[nodiscard]] const std::vector<std::string>& passed_on() const;

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] bool has(const std::string& option) const;

  /// An option's uses, in the order given.
  [[nodiscard]] std::vector<Argument> all(const std::string& option) const;
  [[nodiscard]] std::optional<Argument> last(const std::string& option) const;

 private:
  struct Parser;
  std::shared_ptr<Parser> parser_;
};

}  // namespace command
