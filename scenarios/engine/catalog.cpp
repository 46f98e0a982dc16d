#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <stressprim/scenarios/engine/catalog.hpp>

namespace stressprim::engine {
namespace {

template <class Entries, class Matches>
const typename Entries::value_type* find_entry(const Entries& entries, Matches matches) {
  const auto found = std::find_if(entries.begin(), entries.end(), matches);
  return found == entries.end() ? nullptr : &*found;
}

template <class Entries>
std::vector<const typename Entries::value_type*> entries_of(const Entries& entries, std::string_view primitive) {
  std::vector<const typename Entries::value_type*> found;
  for (const auto& entry : entries) {
    if (entry.primitive == primitive) found.push_back(&entry);
  }
  return found;
}

void check_name(const std::string& name) {
  if (name.empty() || name == "all" || name.find(',') != std::string::npos) {
    throw BadInput(fmt::format("the name '{}' could not be selected: it is empty, 'all' or has a comma", name));
  }
}

// Each names an entry uniquely among those of its type.
std::string title(const Primitive& entry) { return fmt::format("the primitive '{}'", entry.name); }
std::string title(const Scenario& entry) { return fmt::format("the {} scenario '{}'", entry.primitive, entry.name); }
std::string title(const Implementation& entry) {
  return fmt::format("the {} implementation '{}'", entry.primitive, entry.name);
}
std::string title(const Binding& entry) {
  return fmt::format("the workload of {} {} for '{}'", entry.primitive, entry.scenario, entry.implementation);
}
std::string title(const Micro& entry) {
  return fmt::format("the operation {} {} of '{}'", entry.primitive, entry.operation, entry.implementation);
}

template <class T, class Matches>
void drop_built_in(std::deque<Registered<T>>& entries, Matches matches) {
  std::erase_if(entries, [&](const Registered<T>& entry) { return entry.module->built_in && matches(entry); });
}

// Drops each built-in entry that has the name of a plugin's, and returns the plugins'.
template <class T>
std::vector<T> give_precedence(std::deque<Registered<T>>& entries, std::vector<std::string>& notes) {
  std::map<std::string, const Registered<T>*> owners;
  std::vector<T> winners;
  std::set<std::string> taken;
  for (const Registered<T>& entry : entries) {
    const auto [owner, fresh] = owners.try_emplace(title(entry), &entry);
    if (fresh) continue;
    const Module& first = *std::exchange(owner->second, &entry)->module;
    if (!first.built_in || entry.module->built_in) {
      throw BadInput(fmt::format("plugin {}: duplicate name: {} is already registered by {}",
                                 entry.module->path.string(), title(entry), first.path.string()));
    }
    notes.push_back(fmt::format("{} is that of {}, not the built-in one", title(entry), entry.module->path.string()));
    winners.push_back(entry);
    taken.insert(title(entry));
  }
  drop_built_in(entries, [&](const T& entry) { return taken.contains(title(entry)); });
  return winners;
}

}  // namespace

template <class T>
void Catalog::insert(std::deque<Registered<T>>& entries, T entry) {
  if (modules_.empty()) modules_.emplace_back();
  if constexpr (requires { entry.name; }) check_name(entry.name);
  entries.push_back({std::move(entry), &modules_.back(), entries_++});
}

void Catalog::add(Primitive entry) { insert(primitives_, std::move(entry)); }
void Catalog::add(Scenario entry) { insert(scenarios_, std::move(entry)); }
void Catalog::add(Implementation entry) { insert(implementations_, std::move(entry)); }
void Catalog::add(Binding entry) { insert(bindings_, std::move(entry)); }
void Catalog::add(Micro entry) { insert(micros_, std::move(entry)); }

void Catalog::resolve() {
  for (const Primitive& winner : give_precedence(primitives_, notes_)) {
    const auto is_part = [&](const auto& entry) { return entry.primitive == winner.name; };
    drop_built_in(scenarios_, is_part);
    drop_built_in(implementations_, is_part);
    drop_built_in(bindings_, is_part);
    drop_built_in(micros_, is_part);
  }
  for (const Implementation& winner : give_precedence(implementations_, notes_)) {
    const auto is_part = [&](const auto& entry) {
      return entry.primitive == winner.primitive && entry.implementation == winner.name;
    };
    drop_built_in(bindings_, is_part);
    drop_built_in(micros_, is_part);
  }
  for (const Scenario& winner : give_precedence(scenarios_, notes_)) drop_workloads_of_built_in(winner);
  give_precedence(bindings_, notes_);
  give_precedence(micros_, notes_);
  check_references();
}

// A primitive's `add` follows an implementation with a workload for every built-in scenario, in a plugin too. So one
// that has a workload for another built-in scenario has one for the scenario that is replaced: the next after it.
void Catalog::drop_workloads_of_built_in(const Scenario& replaced) {
  const auto is_for_it = [&](const Binding& entry) {
    return entry.primitive == replaced.primitive && entry.scenario == replaced.name;
  };
  drop_built_in(bindings_, is_for_it);
  for (const auto* added : implementations(replaced.primitive)) {
    const auto is_for_built_in = [&](const Registered<Scenario>* other) {
      return other->module->built_in && binding(added->primitive, other->name, added->name) != nullptr;
    };
    if (added->module->built_in || std::ranges::none_of(scenarios(replaced.primitive), is_for_built_in)) continue;
    const auto supplied = std::ranges::find_if(bindings_, [&](const Registered<Binding>& entry) {
      return is_for_it(entry) && entry.implementation == added->name && entry.order > added->order;
    });
    if (supplied != bindings_.end()) bindings_.erase(supplied);
  }
}

void Catalog::check_references() const {
  const auto expect = [](const void* found, const Module* module, const char* what, const std::string& name) {
    if (found == nullptr) {
      throw BadInput(
          fmt::format("{}: it refers to the {} '{}', which nothing registers", module->path.string(), what, name));
    }
  };
  for (const auto& entry : scenarios_) expect(primitive(entry.primitive), entry.module, "primitive", entry.primitive);
  for (const auto& entry : implementations_) {
    expect(primitive(entry.primitive), entry.module, "primitive", entry.primitive);
  }
  for (const auto& entry : bindings_) {
    expect(scenario(entry.primitive, entry.scenario), entry.module, "scenario", entry.scenario);
    expect(implementation(entry.primitive, entry.implementation), entry.module, "implementation", entry.implementation);
  }
}

std::vector<const Registered<Scenario>*> Catalog::scenarios(std::string_view primitive) const {
  return entries_of(scenarios_, primitive);
}

std::vector<const Registered<Implementation>*> Catalog::implementations(std::string_view primitive) const {
  auto found = entries_of(implementations_, primitive);
  std::stable_sort(found.begin(), found.end(), [](auto* a, auto* b) { return a->about.kind < b->about.kind; });
  return found;
}

const Registered<Primitive>* Catalog::primitive(std::string_view name) const {
  return find_entry(primitives_, [&](const Primitive& entry) { return entry.name == name; });
}

const Registered<Scenario>* Catalog::scenario(std::string_view primitive, std::string_view name) const {
  return find_entry(scenarios_, [&](const auto& entry) { return entry.primitive == primitive && entry.name == name; });
}

const Registered<Implementation>* Catalog::implementation(std::string_view primitive, std::string_view name) const {
  return find_entry(implementations_,
                    [&](const auto& entry) { return entry.primitive == primitive && entry.name == name; });
}

const Registered<Binding>* Catalog::binding(std::string_view primitive, std::string_view scenario,
                                            std::string_view implementation) const {
  return find_entry(bindings_, [&](const Binding& entry) {
    return entry.primitive == primitive && entry.scenario == scenario && entry.implementation == implementation;
  });
}

std::string_view to_string(ImplementationKind kind) {
  constexpr std::array<std::string_view, 5> names{"core", "reference", "peer", "faulty", "plugin"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace stressprim::engine
