// Joins the results of a search that several processes or machines have shared.
#pragma once

#include <vector>

#include <stressprim/results/report/report.hpp>

namespace stressprim::results {

// Whether the parts of an exhaustive search agreed on how to divide it.
bool fit_together(const std::vector<Case>& parts);

// The worst status, each distinct failure, and the sums of the counters. The result has no `part`. `are_all` is false
// for the parts of one shard.
Case join_parts(std::vector<Case> parts, bool are_all = true);

// A message may differ between schedules of one fault, in a thread's number for example.
bool is_same_fault(const Failure& one, const Failure& other);

}  // namespace stressprim::results
