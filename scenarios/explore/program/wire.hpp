// What the explorer and the runtime inside a program say to each other. Both come from one build.
//
// The explorer sends an Order for each schedule. A process that takes orders first sends its id, and then a Reply for
// each. A program that ends before it starts a thread only answers the first.
#pragma once

#include <cerrno>
#include <string>
#include <type_traits>
#include <vector>

#include <sys/socket.h>
#include <unistd.h>

#include <stressprim/scenarios/explore/runtime/outcome.hpp>
#include <stressprim/scenarios/symbols/loaded_file.hpp>

namespace stressprim::explore {

// The program's own descriptors all lie below ours.
inline constexpr int own_descriptors = 899;
// A file that stays empty unless a child that the program has forked starts a thread.
inline constexpr int children_descriptor = own_descriptors;
inline constexpr int wire_descriptor = own_descriptors + 1;
// A file that holds the search's Coverage.
inline constexpr int coverage_descriptor = own_descriptors + 2;

// Its value is a Mode and a Detail, a digit each, and then whatever LD_PRELOAD the user had set.
inline constexpr const char* mode_variable = "STRESSPRIM_RUNTIME";
enum class Mode { many_schedules, one_schedule, under_debugger };

// Set for a simulation, which must place the program's first block: the four numbers of its SimulationPlan.
inline constexpr const char* simulation_variable = "STRESSPRIM_SIMULATION";

struct Order {
  Plan plan;
  bool wants_files = false;
};

struct Reply {
  pid_t process = 0;  // if it is not 0, this is all that the reply says
  Outcome outcome;
  std::vector<symbols::LoadedFile> files;  // if they were wanted, or the schedule did not complete
  bool is_last = false;                    // no further order will be taken
  bool needs_own_process = false;  // the order must be sent again, and is the last. This is all that the reply says
};

class Wire {
 public:
  // Each is false once the other end is gone.
  template <class Message>
  static bool send(int descriptor, Message& message) {
    Wire wire(true);
    std::size_t size = 0;
    wire(size, message);
    size = wire.bytes_.size() - sizeof size;
    wire.bytes_.replace(0, sizeof size, reinterpret_cast<const char*>(&size), sizeof size);
    return transfer(wire.bytes_.data(), wire.bytes_.size(),
                    [=](char* at, std::size_t left) { return ::send(descriptor, at, left, MSG_NOSIGNAL); });
  }

  template <class Message>
  static bool receive(int descriptor, Message& message) {
    const auto read = [=](char* at, std::size_t left) { return ::read(descriptor, at, left); };
    Wire wire(false);
    std::size_t size = 0;
    if (!transfer(reinterpret_cast<char*>(&size), sizeof size, read)) return false;
    wire.bytes_.resize(size);
    if (!transfer(wire.bytes_.data(), size, read)) return false;
    wire(message);
    return true;
  }

 private:
  explicit Wire(bool writing) : writing_(writing) {}

  static bool transfer(char* at, std::size_t left, auto step) {
    for (ssize_t done = 0; left != 0; at += done, left -= static_cast<std::size_t>(done)) {
      while ((done = step(at, left)) < 0 && errno == EINTR) {
      }
      if (done <= 0) return false;
    }
    return true;
  }

  void operator()(auto&... parts) { (part(parts), ...); }

  void raw(void* data, std::size_t size) {
    if (writing_) {
      bytes_.append(static_cast<const char*>(data), size);
    } else {
      read_ += bytes_.copy(static_cast<char*>(data), size, read_);
    }
  }

  template <class T>
  void part(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      raw(&value, sizeof value);
    } else {
      std::size_t count = value.size();
      part(count);
      value.resize(count);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        raw(value.data(), count * sizeof *value.data());
      } else {
        for (auto& item : value) part(item);
      }
    }
  }

  void part(Conditions& all) {
    (*this)(all.reuse, all.fence_calls, all.patient, all.ignored_slices, all.ignored_yields, all.punctual,
            all.passed_races, all.reorders, all.guided, all.racy_places);
  }
  void part(Schedule& all) {
    (*this)(all.conditions, all.departures, all.script.cues, all.script.wide_locations, all.script.short_loops);
  }
  void part(Focus& all) { (*this)(all.object, all.steps); }
  void part(Order& all) {
    (*this)(all.plan.schedule, all.plan.length, all.plan.seed, all.plan.detail, all.plan.followed, all.plan.state_salt,
            all.plan.most_steps, all.plan.focus, all.plan.wants_focus, all.wants_files);
  }
  void part(Evidence& all) { (*this)(all.at, all.role, all.stack); }
  void part(Fault& all) { (*this)(all.kind, all.message, all.evidence, all.signal); }
  void part(Race& all) { (*this)(all.number, all.fault); }
  void part(symbols::LoadedFile& all) { (*this)(all.path, all.base, all.start, all.end); }
  void part(LineProfile& all) { (*this)(all.transfers, all.lines, all.busiest, all.touches); }
  void part(Outcome& all) {
    (*this)(static_cast<Counts&>(all), all.ending, all.fault, all.races, all.schedule, all.trace.steps,
            all.trace.frames, static_cast<Findings&>(all.run), all.run.events, all.run.initial_values, all.focus,
            all.profile.totals, all.profile.lines, all.profile.locks);
  }
  void part(Reply& all) { (*this)(all.process, all.outcome, all.files, all.is_last, all.needs_own_process); }

  bool writing_;
  std::string bytes_;
  std::size_t read_ = 0;
};

}  // namespace stressprim::explore
