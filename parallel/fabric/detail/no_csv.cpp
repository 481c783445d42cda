// Replaces csv.cpp in a build without libcsv.

#include "cementite/core/files/input_file.hpp"
#include "cementite/parallel/fabric/detail/csv.hpp"

namespace cementite::detail {

std::vector<CsvRecord> parse_csv(std::string_view, const std::string& name) {
  cannot_read(name,
              "this build of Cementite lacks the CSV library; install libcsv-dev and build again");
}

}  // namespace cementite::detail
