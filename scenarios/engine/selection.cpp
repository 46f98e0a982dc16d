#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <stressprim/scenarios/engine/selection.hpp>
#include <stressprim/scenarios/engine/suggest.hpp>

namespace stressprim::engine {
namespace {

using Implementations = std::vector<const Registered<Implementation>*>;

template <class Entry>
std::vector<const Entry*> named_or_all(std::vector<const Entry*> entries, const char* what, const std::string& name) {
  if (name.empty()) return entries;
  std::vector<std::string> known;
  known.reserve(entries.size());
  for (const Entry* entry : entries) known.push_back(entry->name);
  std::erase_if(entries, [&](const Entry* entry) { return entry->name != name; });
  if (entries.empty()) throw unknown_name(what, name, known);
  return entries;
}

// Otherwise a command would check only built-in code, and seem to have passed the plugin's. One that adds a scenario to
// built-in implementations does mean them.
void refuse_idle_plugins(const Catalog& catalog) {
  for (const auto& binding : catalog.bindings()) {
    if (!binding.module->built_in) return;
  }
  for (const Module& module : catalog.modules()) {
    if (module.built_in) continue;
    throw BadInput(fmt::format("plugin {}: it registers no implementation", module.path.string()));
  }
}

// A name that a plugin uses does not also select built-in code of a primitive that no plugin implements.
void drop_namesakes(Implementations& candidates) {
  std::set<std::string> names;
  std::set<std::string> primitives;
  for (const auto* entry : candidates) {
    if (entry->module->built_in) continue;
    names.insert(entry->name);
    primitives.insert(entry->primitive);
  }
  std::erase_if(candidates, [&](const auto* entry) {
    return names.contains(entry->name) && !primitives.contains(entry->primitive);
  });
}

Implementations default_implementations(const Catalog& catalog, Implementations candidates) {
  const auto from_user = [](const auto* entry) { return !entry->module->built_in; };
  const bool plugin_has_some =
      std::any_of(catalog.primitives().begin(), catalog.primitives().end(), [&](const auto& p) {
        const auto all = catalog.implementations(p.name);
        return std::any_of(all.begin(), all.end(), from_user);
      });
  if (!plugin_has_some) refuse_idle_plugins(catalog);
  std::erase_if(candidates, [&](const auto* entry) {
    return plugin_has_some ? !from_user(entry) : entry->name != "core" && entry->name != "reference";
  });
  if (candidates.empty())
    throw BadInput("the plugin has no implementation of the selected primitive; name some with --impl");
  return candidates;
}

// Where a name is that of a peer which was not built, the package helps more than the nearest name.
void refuse_absent_peer(const Catalog& catalog, const Selection& selection, const std::string& name) {
  for (const auto* primitive : select_primitives(catalog, selection.primitive)) {
    for (const Peer& peer : primitive->peers) {
      if (peer.name != name) continue;
      throw BadInput(fmt::format("the peer '{}' is absent: install {} and build with --peers", name, peer.package));
    }
  }
}

}  // namespace

std::vector<const Registered<Primitive>*> select_primitives(const Catalog& catalog, const std::string& name) {
  std::vector<const Registered<Primitive>*> all;
  for (const auto& primitive : catalog.primitives()) all.push_back(&primitive);
  return named_or_all(all, "primitive", name);
}

std::vector<const Registered<Scenario>*> select_scenarios(const Catalog& catalog, const Selection& selection) {
  std::vector<const Registered<Scenario>*> all;
  for (const auto* primitive : select_primitives(catalog, selection.primitive)) {
    for (const auto* scenario : catalog.scenarios(primitive->name)) all.push_back(scenario);
  }
  return named_or_all(all, "scenario", selection.scenario);
}

Implementations select_implementations(const Catalog& catalog, const Selection& selection) {
  Implementations candidates;
  for (const auto* primitive : select_primitives(catalog, selection.primitive)) {
    for (const auto* entry : catalog.implementations(primitive->name)) candidates.push_back(entry);
  }
  if (selection.implementations.empty()) return default_implementations(catalog, candidates);

  if (std::ranges::count(selection.implementations, "all") == 0) drop_namesakes(candidates);
  const auto matches = [](const Implementation* entry, const std::string& name) {
    return name == "all" ? entry->about.kind != ImplementationKind::faulty : entry->name == name;
  };
  for (const std::string& name : selection.implementations) {
    if (std::any_of(candidates.begin(), candidates.end(), [&](auto* entry) { return matches(entry, name); })) continue;
    refuse_absent_peer(catalog, selection, name);
    std::vector<std::string> known{"all"};
    for (const auto* entry : candidates) known.push_back(entry->name);
    throw unknown_name("implementation", name, known);
  }
  std::erase_if(candidates, [&](const auto* entry) {
    return std::none_of(selection.implementations.begin(), selection.implementations.end(),
                        [&](const std::string& name) { return matches(entry, name); });
  });
  return candidates;
}

}  // namespace stressprim::engine
