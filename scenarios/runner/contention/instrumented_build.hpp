// The build of a plugin that `contention` runs: instrumented as its twin is, but with its timed loops and its real
// sizes. It is no part of a default build, so a plugin records how to make it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

namespace stressprim::runner {

struct InstrumentedBuild {
  std::filesystem::path file;
  std::string obstacle;  // if there is no such file: why, and the remedy
};

// For each plugin. Those that are missing or out of date are built first, and `tell` gets their names.
std::map<std::filesystem::path, InstrumentedBuild> instrumented_builds(
    const std::set<std::filesystem::path>& plugins, const std::function<void(const std::string&)>& tell);

// False for a peer whose code is in a library, and for a plugin that stressprim_add_plugin did not build.
bool may_have_instrumented_build(const std::filesystem::path& plugin);

}  // namespace stressprim::runner
