// Everything that the loaded plugins registered, and where each entry came from.
#pragma once

#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <stressprim/scenarios/engine/detail/registry.hpp>

namespace stressprim::engine {

struct Module {
  std::filesystem::path path;
  unsigned traits = 0;  // of BuildTrait
  bool built_in = false;
};

template <class T>
struct Registered : T {
  const Module* module = nullptr;
};

class Catalog final : public Registry {
 public:
  Catalog() = default;
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  // What is added from now on belongs to `module`.
  void begin_module(Module module) { modules_.push_back(std::move(module)); }

  // Each throws BadInput for a name that is taken or unusable.
  void add(Primitive primitive) override;
  void add(Scenario scenario) override;
  void add(Implementation implementation) override;
  void add(Binding binding) override;
  void add(Micro micro) override;

  // Throws BadInput for an entry that names a primitive, scenario or implementation that nobody registered.
  void check_references() const;

  [[nodiscard]] const std::deque<Module>& modules() const { return modules_; }
  [[nodiscard]] const std::deque<Registered<Primitive>>& primitives() const { return primitives_; }
  [[nodiscard]] const std::deque<Registered<Micro>>& micros() const { return micros_; }
  [[nodiscard]] std::vector<const Registered<Scenario>*> scenarios(std::string_view primitive) const;
  // Ordered by kind, then as registered.
  [[nodiscard]] std::vector<const Registered<Implementation>*> implementations(std::string_view primitive) const;

  // Each gives null where there is none.
  [[nodiscard]] const Registered<Primitive>* primitive(std::string_view name) const;
  [[nodiscard]] const Registered<Scenario>* scenario(std::string_view primitive, std::string_view name) const;
  [[nodiscard]] const Registered<Implementation>* implementation(std::string_view primitive,
                                                                 std::string_view name) const;
  [[nodiscard]] const Registered<Binding>* binding(std::string_view primitive, std::string_view scenario,
                                                   std::string_view implementation) const;

 private:
  template <class T>
  void insert(std::deque<Registered<T>>& entries, T entry, const Registered<T>* clash, const std::string& what);

  std::deque<Module> modules_;
  std::deque<Registered<Primitive>> primitives_;
  std::deque<Registered<Scenario>> scenarios_;
  std::deque<Registered<Implementation>> implementations_;
  std::deque<Registered<Binding>> bindings_;
  std::deque<Registered<Micro>> micros_;
};

std::string_view to_string(ImplementationKind kind);

}  // namespace stressprim::engine
