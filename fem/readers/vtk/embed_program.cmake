# Writes the source file SOURCE, in which vtk_program() returns the bytes of the file PROGRAM.
file(READ "${PROGRAM}" digits HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
file(WRITE "${SOURCE}" "#include \"cementite/fem/readers/vtk/vtk_library.hpp\"

std::string_view cementite::detail::vtk_program() {
  static constexpr char bytes[] = \"${bytes}\";
  return {bytes, sizeof bytes - 1};
}
")
