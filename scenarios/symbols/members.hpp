// Names the member at an offset of an object, from the types in debug information.
#pragma once

#include <cstddef>
#include <string>

#include <elfutils/libdw.h>

#include <stressprim/scenarios/symbols/debug_info.hpp>

namespace stressprim::symbols {

// Looks among the variables in and below `scope` for a global or static of this name.
std::optional<Member> member_of_variable(Dwarf_Die& scope, const std::string& name, std::size_t offset);

// A block has no type of its own. So this adds a guess for each class that the function's variables at `address` point
// to, if the block could be one such object or an array of them.
void guess_members(Dwarf_Die& function, Dwarf_Addr address, std::size_t block_size, std::size_t offset,
                   std::vector<Member>& guesses);

}  // namespace stressprim::symbols
