#include <algorithm>
#include <array>

#include <fmt/core.h>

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

}  // namespace

template <class T>
void Catalog::insert(std::deque<Registered<T>>& entries, T entry, const Registered<T>* clash, const std::string& what) {
  if (modules_.empty()) modules_.emplace_back();
  if (clash != nullptr) {
    const std::string owner = clash->module->built_in ? "built in" : "registered by " + clash->module->path.string();
    throw BadInput(fmt::format("duplicate name: {} is already {}", what, owner));
  }
  entries.push_back({std::move(entry), &modules_.back()});
}

void Catalog::add(Primitive entry) {
  check_name(entry.name);
  insert(primitives_, entry, primitive(entry.name), fmt::format("the primitive '{}'", entry.name));
}

void Catalog::add(Scenario entry) {
  check_name(entry.name);
  insert(scenarios_, entry, scenario(entry.primitive, entry.name),
         fmt::format("the {} scenario '{}'", entry.primitive, entry.name));
}

void Catalog::add(Implementation entry) {
  check_name(entry.name);
  insert(implementations_, entry, implementation(entry.primitive, entry.name),
         fmt::format("the {} implementation '{}'", entry.primitive, entry.name));
}

void Catalog::add(Binding entry) {
  insert(bindings_, entry, binding(entry.primitive, entry.scenario, entry.implementation),
         fmt::format("the workload of {} {} for '{}'", entry.primitive, entry.scenario, entry.implementation));
}

void Catalog::add(Micro entry) {
  const auto* clash = find_entry(micros_, [&](const Micro& other) {
    return other.primitive == entry.primitive && other.operation == entry.operation &&
           other.implementation == entry.implementation;
  });
  insert(micros_, entry, clash,
         fmt::format("the operation {} {} of '{}'", entry.primitive, entry.operation, entry.implementation));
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
