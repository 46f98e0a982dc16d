// What `list` prints: the primitive `name`, or all if that is empty. Both throw BadInput for an unknown name.
#pragma once

#include <string>

#include <stressprim/scenarios/engine/catalog.hpp>

namespace stressprim::cli {

std::string catalog_text(const engine::Catalog& catalog, const std::string& name);
std::string catalog_json(const engine::Catalog& catalog, const std::string& name);

}  // namespace stressprim::cli
