// Joins the shards of one selection, or reports of one command that have no case in common.
#pragma once

#include <string>
#include <vector>

#include <stressprim/results/report/report.hpp>

namespace stressprim::results {

struct ReportFile {
  std::string name;
  Report report;
};

// There must be at least one part; the order of shards does not matter. Throws an InputError that names each shard that
// is missing, doubled or from another selection.
[[nodiscard]] Report merge(std::vector<ReportFile> parts);

}  // namespace stressprim::results
