// What every example owes its user, whatever it solves.

#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

struct Program {
  std::string name;
  std::vector<std::string> arguments = {};  // for a quick run
  std::string output = name + ".vtu";
};

const Program programs[] = {
    {"advection_diffusion"},
    {"cahn_hilliard"},
    {"cavity", {"--cells", "3"}},
    {"dg_heat"},
    {"elasticity",
     {"--shape", "hexahedron", "--cells", "2", "--clamp", "left", "--traction", "right=1,0,0"}},
    {"elastodynamics"},
    {"heat", {"--shape", "hexahedron", "--cells", "2"}},
    {"helmholtz"},
    {"homogenization", {"laminate"}},
    {"hyperelasticity"},
    {"incompressible_elasticity", {"nearly"}},
    {"incompressible_hyperelasticity"},
    {"linear_shell"},
    {"taylor_bar", {"--cells", "4"}},
    {"modes", {"--cells", "2"}},
    {"buckling"},
    {"navier_stokes"},
    {"plasticity"},
    {"porous_media"},
    {"reduced_heat"},
    {"stokes"},
    {"thermoelasticity"},
    {"thick_pipe"},
    {"topology", {"--cells", "6,2", "--max-steps", "2"}},
    {"tutorial", {}, "heat.vtu"}};

TEST(Programs, Trap12NoViewOutlivesKokkosAfterSuccessOrAnException) {
  for (const Program& program : programs) {
    for (const bool writable : {true, false}) {
      SCOPED_TRACE(program.name + (writable ? "" : ", with a folder in place of its output"));
      const ScratchFolder folder;
      if (!writable) std::filesystem::create_directory(folder.path() / program.output);
      const Outcome outcome = run_example(program.name, program.arguments, folder);
      if (writable) {
        EXPECT_EQ(outcome.status, 0) << outcome.err;
      } else {
        EXPECT_TRUE(outcome.status == 1 || outcome.status == 2) << outcome.status;
        EXPECT_TRUE(holds(outcome.err, "error: cannot write '" + program.output)) << outcome.err;
      }
      EXPECT_FALSE(holds(outcome.out + outcome.err, "inalize")) << outcome.err;
      EXPECT_EQ(folder.list(), std::vector<std::string>{program.output});
    }
  }
}

TEST(Programs, AnswerHelpAndVersionAndRefuseUnknownArguments) {
  for (const Program& program : programs) {
    if (program.name == "tutorial") continue;  // a file to copy, which reads no arguments
    SCOPED_TRACE(program.name);
    const ScratchFolder folder;
    const Outcome help = run_example(program.name, {"--help"}, folder);
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(holds(help.out, "sage: " + program.name)) << help.out;
    const Outcome version = run_example(program.name, {"--version"}, folder);
    EXPECT_EQ(version.status, 0);
    EXPECT_TRUE(version.out.starts_with(program.name + " (Cementite) ")) << version.out;
    for (const char* unknown : {"--layers", "layers"}) {
      auto arguments = program.arguments;
      arguments.emplace_back(unknown);
      const Outcome refused = run_example(program.name, arguments, folder);
      EXPECT_TRUE(refused.status == 1 || refused.status == 2) << refused.status;
      EXPECT_TRUE(holds(refused.err, unknown)) << refused.err;
      EXPECT_EQ(refused.out, "");
    }
    EXPECT_TRUE(folder.list().empty());
  }
}

}  // namespace
}  // namespace cementite::test
