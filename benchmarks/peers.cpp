#include "peers.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "cementite/core/error.hpp"

namespace benchmark {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, name, tetrahedra, boxes, order, elasticity, task,
                                   on_gpu, repeats, edges, scattered)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, name, variant, work, unit, error, seconds)

namespace {

std::filesystem::path program_of(const std::string& peer) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / ("benchmark_" + peer);
}

}  // namespace

bool has_peer(const std::string& peer) { return std::filesystem::exists(program_of(peer)); }

std::vector<Measurement> ask_peer(const std::string& peer, const Problem& problem) {
  std::string program = program_of(peer);
  std::string question = nlohmann::json(problem).dump();
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> reply(std::tmpfile(), std::fclose);
  if (!reply) throw cementite::Error("cannot make a temporary file for the output of " + program);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(reply.get()), STDOUT_FILENO);
  char* arguments[] = {program.data(), question.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) != child || status != 0 ||
      std::fseek(reply.get(), 0, SEEK_SET) != 0) {
    throw cementite::Error(program + " failed on the case " + problem.name);
  }
  return nlohmann::json::parse(reply.get());
}

int answer(int argc, char** argv, std::vector<Measurement> (*measure)(const Problem&)) {
  if (argc != 2 || argv[1][0] != '{') {
    std::cerr << "This program is a part of `benchmark`, which starts it; see benchmark --help\n";
    return 2;
  }
  try {
    std::cout << nlohmann::json(measure(nlohmann::json::parse(argv[1]))) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace benchmark
