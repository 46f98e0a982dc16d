// Looks in a twin for what the explorer would not see. Code that does such things can neither be passed nor blamed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <stressprim/scenarios/explore/plugin/twin.hpp>

namespace stressprim::explore {

// Throws engine::BadInput unless the two files come from one build.
void require_same_build(const std::filesystem::path& plugin, const std::filesystem::path& twin);

// Of a twin that is loaded. Throws engine::Unsupported with the reason and the remedy or, where only reaching some
// instruction does harm, has the runtime do so then.
void audit(Twin& twin);

// For a simulation, which can still count the rest: the libraries, functions and instructions that a loaded module uses
// and whose accesses are not seen.
std::vector<std::string> unseen_code(const std::filesystem::path& module);

// A class of libstdc++.so that the twin uses and whose memory the explorer does not see, if there is one.
std::string unseen_class(const Twin& twin);

}  // namespace stressprim::explore
