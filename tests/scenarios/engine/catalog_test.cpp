// A plugin's names take precedence, so that a name which a later release builds in breaks no plugin.
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/scenarios/engine/catalog.hpp>

namespace stressprim::engine {
namespace {

class Precedence : public testing::Test {
 protected:
  Precedence() {
    catalog.begin_module({.path = "built-in.so", .built_in = true});
    catalog.add(Primitive{.name = "queue"});
    for (const char* scenario : {"stream", "burst"}) catalog.add(Scenario{.primitive = "queue", .name = scenario});
    add_adapter("core", "built in");
    catalog.begin_module({.path = "mine.so"});
  }

  // As a primitive's `add` does. `unsupported` stands for the workload.
  void add_adapter(const std::string& name, const std::string& workload) {
    catalog.add(Implementation{.primitive = "queue", .name = name});
    for (const char* scenario : {"stream", "burst"}) add_workload(scenario, name, workload);
    catalog.add(Micro{"queue", "push", name});
  }

  void add_workload(const std::string& scenario, const std::string& name, const std::string& workload) {
    catalog.add(Binding{"queue", scenario, name, {}, workload});
  }

  std::string workload(const std::string& scenario, const std::string& name) const {
    const Binding* binding = catalog.binding("queue", scenario, name);
    return binding != nullptr ? binding->unsupported : "none";
  }

  Catalog catalog;
};

TEST_F(Precedence, AnImplementationKeepsNothingOfTheBuiltInOne) {
  add_workload("stream", "core", "mine");
  catalog.add(Implementation{.primitive = "queue", .name = "core"});
  catalog.resolve();
  EXPECT_FALSE(catalog.implementation("queue", "core")->module->built_in);
  EXPECT_EQ(workload("stream", "core"), "mine");
  EXPECT_EQ(workload("burst", "core"), "none");
  EXPECT_TRUE(catalog.micros().empty());
  EXPECT_EQ(catalog.notes(),
            std::vector<std::string>{"the queue implementation 'core' is that of mine.so, not the built-in one"});
}

TEST_F(Precedence, APrimitiveKeepsNothingOfTheBuiltInOne) {
  catalog.add(Scenario{.primitive = "queue", .name = "stream"});
  catalog.add(Primitive{.name = "queue"});
  catalog.resolve();
  EXPECT_FALSE(catalog.primitive("queue")->module->built_in);
  EXPECT_EQ(catalog.scenarios("queue").size(), 1U);
  EXPECT_TRUE(catalog.implementations("queue").empty());
  EXPECT_EQ(catalog.notes().size(), 1U);
}

TEST_F(Precedence, AScenarioHasOnlyTheWorkloadsThatWereWrittenForIt) {
  catalog.add(Scenario{.primitive = "queue", .name = "burst"});
  add_workload("burst", "early", "mine");
  for (const char* name : {"early", "late", "without"}) add_adapter(name, "built in");
  add_workload("burst", "late", "mine");
  catalog.add(Implementation{.primitive = "queue", .name = "by-hand"});
  add_workload("burst", "by-hand", "mine");
  catalog.resolve();
  for (const char* name : {"early", "late", "by-hand"}) EXPECT_EQ(workload("burst", name), "mine") << name;
  for (const char* name : {"core", "without"}) EXPECT_EQ(workload("burst", name), "none") << name;
  EXPECT_EQ(workload("stream", "late"), "built in");
}

TEST_F(Precedence, TwoPluginsMayNotShareAName) {
  add_adapter("core", "mine");
  catalog.begin_module({.path = "other.so"});
  add_adapter("core", "theirs");
  EXPECT_THROW(catalog.resolve(), BadInput);
}

}  // namespace
}  // namespace stressprim::engine
