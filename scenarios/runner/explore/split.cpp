#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <stressprim/results/report/parts.hpp>
#include <stressprim/scenarios/runner/explore/split.hpp>
#include <stressprim/scenarios/runner/process/interrupt.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>

namespace stressprim::runner {
namespace {

struct Share {
  std::optional<results::Case> found;
  std::exception_ptr error;
  double done = 0;
  double estimate = 0;
};

// A shard's parts are every nth of all, so shards need not have equally many.
Json arguments_for(const Search& search, Json arguments, std::uint64_t process) {
  const std::uint64_t parts = search.shard.count * search.processes;
  const std::uint64_t part = search.shard.index - 1 + search.shard.count * process;
  arguments.set("part", part).set("parts", parts).set("duration_ns", search.duration);
  if (search.schedules)
    arguments.set("schedules", std::max<std::uint64_t>((*search.schedules + parts - 1 - part) / parts, 1));
  return arguments;
}

std::vector<Share> run_shares(const Search& search, const Json& arguments, engine::Nanoseconds timeout) {
  std::vector<Share> shares(search.processes);
  std::mutex mutex;
  std::condition_variable ended;
  std::size_t running = shares.size();
  std::atomic<bool> stops = false;
  const auto work = [&](Share& share) {
    interrupt_this_thread_on(stops);
    try {
      Child explorer(explorer_program());
      explorer.on_progress = [&](Field progress) {
        const std::lock_guard lock(mutex);
        share.done = progress.at("done").number();
        share.estimate = progress.at("estimate").number();
        Share sum;
        for (const Share& each : shares) sum.done += each.done, sum.estimate += each.estimate;
        search.progress(sum.done, sum.estimate);
      };
      const auto process = static_cast<std::uint64_t>(&share - shares.data());
      share.found = explorer.request("explore", arguments_for(search, arguments, process), timeout).as<results::Case>();
      if (share.found->failure && !search.keep_going) stops = true;
    } catch (const Interrupted&) {
    } catch (...) {
      share.error = std::current_exception();
      stops = true;
    }
    const std::lock_guard lock(mutex);
    --running;
    ended.notify_one();
  };

  std::vector<std::jthread> threads;
  try {
    for (Share& share : shares) threads.emplace_back(work, std::ref(share));
    std::unique_lock lock(mutex);
    while (!ended.wait_for(lock, std::chrono::milliseconds(50), [&] { return running == 0; })) throw_if_interrupted();
    throw_if_interrupted();
  } catch (...) {
    stops = true;
    throw;
  }
  return shares;
}

}  // namespace

results::Case ask_explorers(const Search& search, const Json& arguments, engine::Nanoseconds timeout) {
  std::vector<results::Case> parts;
  std::exception_ptr error;
  for (Share& share : run_shares(search, arguments, timeout)) {
    if (share.found) parts.push_back(std::move(*share.found));
    if (!error) error = share.error;
  }
  if (error && std::ranges::none_of(parts, [](const results::Case& part) { return part.failure.has_value(); }))
    std::rethrow_exception(error);
  if (std::ranges::all_of(parts, &results::Case::exhaustive) && !results::fit_together(parts)) {
    Search alone = search;
    alone.processes = 1;
    return ask_explorers(alone, arguments, timeout);
  }
  const std::optional<results::Part> first = parts.front().part;
  results::Case joined = results::join_parts(std::move(parts), search.shard.count == 1);
  if (search.shard.count > 1) joined.part = {search.shard.index, search.shard.count, first ? first->split : ""};
  return joined;
}

}  // namespace stressprim::runner
