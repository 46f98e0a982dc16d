#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include <stressprim/scenarios/engine/detail/random.hpp>
#include <stressprim/scenarios/runner/jobs.hpp>

namespace stressprim::runner {
namespace {

std::size_t count_cases(const std::vector<Job>& jobs) {
  std::size_t cases = 0;
  for (const Job& job : jobs) cases += job.cases.size();
  return cases;
}

void join_group(Job& job, const engine::CaseGroup& group, const Entry& entry) {
  job.entry = &entry;
  for (const engine::CaseSpec& spec : group) {
    const auto same = [&](const engine::CaseSpec& other) { return other.id == spec.id; };
    if (std::none_of(job.cases.begin(), job.cases.end(), same)) job.cases.push_back(spec);
  }
  for (engine::CaseSpec& spec : job.cases) spec.seed = entry.selection.seed;
}

std::string selection_digest(const std::vector<Job>& jobs) {
  std::uint64_t digest = 0;
  for (const Job& job : jobs) {
    for (const engine::CaseSpec& spec : job.cases) {
      for (const char c : spec.id) digest = engine::mix(digest + static_cast<unsigned char>(c));
      digest = engine::mix(digest + spec.seed);
    }
  }
  return fmt::format("{:016x}", digest);
}

// Jobs go to the shards round-robin. Those that are only skipped cost nothing, so they are counted separately.
std::vector<Job> take_shard(std::vector<Job> jobs, const results::Shard& shard) {
  std::vector<Job> mine;
  std::array<int, 2> dealt{};
  for (Job& job : jobs) {
    if (dealt[can_run(job) ? 1 : 0]++ % shard.count == shard.index - 1) mine.push_back(std::move(job));
  }
  return mine;
}

}  // namespace

bool can_run(const Job& job) {
  return std::any_of(job.cases.begin(), job.cases.end(), [](const auto& spec) { return spec.skip_reason.empty(); });
}

Jobs plan_jobs(const ParsedOptions& parsed, const std::function<std::vector<engine::CaseGroup>(const Entry&)>& expand,
               Sharing sharing) {
  Jobs jobs;
  std::map<std::string, std::size_t> places;
  std::vector<std::string> named;
  for (const Entry& entry : parsed.entries) {
    for (const engine::CaseGroup& group : with_place(entry.text.origin, [&] { return expand(entry); })) {
      const auto [place, fresh] = places.try_emplace(group_label(group.front()), jobs.list.size());
      if (fresh) jobs.list.emplace_back();
      join_group(jobs.list[place->second], group, entry);
      engine::check_case_count(jobs.cases += group.size());
      for (const engine::CaseSpec& spec : group) {
        if (!spec.version.empty()) jobs.unnamed_peers.insert(spec.id);
        if (std::ranges::count(entry.selection.implementations, spec.implementation) != 0) named.push_back(spec.id);
      }
    }
  }
  for (const std::string& id : named) jobs.unnamed_peers.erase(id);
  if (jobs.list.empty()) throw engine::BadInput("nothing to run: no selected implementation has such a scenario");
  if (std::none_of(jobs.list.begin(), jobs.list.end(), can_run)) {
    const engine::CaseSpec& first = jobs.list.front().cases.front();
    throw engine::BadInput(fmt::format("nothing to run: {} is skipped, as {}", first.id, first.skip_reason));
  }
  if (const auto& shard = parsed.shard) {
    jobs.shard = {shard->index, shard->count, selection_digest(jobs.list), count_cases(jobs.list)};
    jobs.has_parts = sharing == Sharing::parts_if_few && std::ranges::count_if(jobs.list, can_run) < shard->count;
    if (!jobs.has_parts) jobs.list = take_shard(std::move(jobs.list), *shard);
  }
  jobs.cases = count_cases(jobs.list);
  return jobs;
}

results::Case blank_case(const engine::CaseSpec& spec) {
  results::Case blank{.id = spec.id,
                      .primitive = spec.primitive,
                      .scenario = spec.scenario,
                      .implementation = spec.implementation,
                      .kind = spec.kind,
                      .version = spec.version,
                      .threads = static_cast<int>(spec.threads),
                      .params = spec.params.entries(),
                      .seed = spec.seed,
                      .status = spec.skip_reason.empty() ? results::Status::passed : results::Status::skipped,
                      .reason = spec.skip_reason};
  if (spec.rate > 0) blank.rate = {spec.rate};
  if (!spec.input.name.empty()) blank.input = {spec.input.name, spec.parsed_input.digest};
  return blank;
}

std::string group_label(const engine::CaseSpec& spec) {
  if (spec.primitive.empty()) return spec.id;
  const std::string names = fmt::format("{}/{}", spec.primitive, spec.scenario);
  return names + spec.id.substr(std::min(spec.id.size(), names.size() + 1 + spec.implementation.size()));
}

}  // namespace stressprim::runner
