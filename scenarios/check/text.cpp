#include <algorithm>
#include <map>
#include <vector>

#include <fmt/core.h>

#include <stressprim/scenarios/check/text.hpp>

namespace stressprim::check {
namespace {

struct Cell {
  std::uint32_t thread = 0;
  std::string text;
};

std::string shown_result(const Contract& contract, const Event& event) {
  const std::string text = result_text(contract, event);
  return text.empty() ? "done" : text;
}

// Less than its recorded depth where an outer call is not shown.
std::size_t shown_depth(const History& history, const Event& inner) {
  return static_cast<std::size_t>(std::ranges::count_if(history.events, [&](const Event& outer) {
    return outer.thread == inner.thread && outer.depth < inner.depth && outer.result.status != skipped &&
           outer.called < inner.called && inner.called < outer.returned;
  }));
}

// One row for each stamp. A call that nothing interrupted takes a single row.
std::map<std::uint64_t, Cell> cells_of(const Contract& contract, const History& history,
                                       std::optional<std::size_t> marked) {
  std::map<std::uint64_t, Cell> cells;
  for (const Event& event : history.events) {
    if (event.returned == never) {
      cells[event.called] = {};
    } else if (event.result.status != skipped) {
      cells[event.called] = cells[event.returned] = {};
    }
  }
  for (std::size_t index = 0; index < history.events.size(); ++index) {
    const Event& event = history.events[index];
    const std::string indent(2 * shown_depth(history, event), ' ');
    const std::string call = indent + to_text(contract, event.call);
    if (event.returned == never) {
      cells[event.called] = {event.thread, call + " ... (never returned)"};
      continue;
    }
    if (event.result.status == skipped) continue;
    const std::string result = "-> " + shown_result(contract, event) + (index == marked ? "  <== impossible" : "");
    if (cells.upper_bound(event.called)->first == event.returned) {
      cells[event.called] = {event.thread, call + " " + result};
    } else {
      cells[event.called] = {event.thread, call + " ..."};
      cells[event.returned] = {event.thread, indent + "... " + result};
    }
  }
  std::erase_if(cells, [](const auto& entry) { return entry.second.text.empty(); });
  return cells;
}

void add_line(std::string& text, std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  text += line + '\n';
}

std::string config_line(const Contract& contract, const Config& config) {
  const std::string text = contract.text(config);
  return text.empty() ? text : "with " + text + '\n';
}

}  // namespace

std::string to_text(const Contract& contract, const Call& call) {
  if (call.failing_allocation == 0) return contract.text(call);
  return fmt::format("{} [allocation {} fails]", contract.text(call), call.failing_allocation);
}

std::string result_text(const Contract& contract, const Event& event) {
  return event.result.status == threw ? "an exception" : contract.text(event.call, event.result);
}

std::string during_text(const Contract& contract, const Event& event) {
  return fmt::format(", in {} on thread {}", to_text(contract, event.call), event.thread);
}

std::string to_text(const Contract& contract, const Program& program) {
  std::string text = config_line(contract, program.config);
  const auto add_list = [&](const std::string& name, const std::vector<Call>& calls) {
    if (calls.empty()) return;
    std::string line;
    for (const Call& call : calls) line += (line.empty() ? "" : "; ") + to_text(contract, call);
    add_line(text, name + ": " + line);
  };
  add_list("before", program.before);
  for (std::size_t thread = 0; thread < program.threads.size(); ++thread) {
    add_list(fmt::format("thread {}", thread), program.threads[thread]);
  }
  add_list("after", program.after);
  return text;
}

std::string to_text(const Contract& contract, const History& history, std::optional<std::size_t> marked) {
  return config_line(contract, history.config) + to_columns(contract, history, marked);
}

std::string to_columns(const Contract& contract, const History& history, std::optional<std::size_t> marked) {
  constexpr std::size_t least_width = 10;
  const auto cells = cells_of(contract, history, marked);
  std::map<std::uint32_t, std::size_t> widths;
  for (const auto& [stamp, cell] : cells) {
    widths[cell.thread] = std::max({widths[cell.thread], cell.text.size(), least_width});
  }
  const auto row = [&](const auto& text_of) {
    std::string line;
    for (const auto& [thread, width] : widths) {
      line += fmt::format("{}{:{}}", line.empty() ? "" : " | ", text_of(thread), width);
    }
    return line;
  };

  std::string text;
  if (cells.empty()) return text;
  add_line(text, row([](std::uint32_t thread) { return fmt::format("thread {}", thread); }));
  for (const auto& entry : cells) {
    const Cell& cell = entry.second;
    add_line(text, row([&](std::uint32_t thread) { return thread == cell.thread ? cell.text : std::string(); }));
  }
  return text;
}

std::string to_sentence(const Contract& contract, const Counterexample& counterexample) {
  const Event& event = counterexample.history.events.at(counterexample.impossible);
  return fmt::format("{} -> {} on thread {} is impossible: no order of the calls allows it",
                     to_text(contract, event.call), shown_result(contract, event), event.thread);
}

}  // namespace stressprim::check
