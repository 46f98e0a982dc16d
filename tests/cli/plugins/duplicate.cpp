// A plugin that takes a built-in's name.
#include <stressprim/scenarios/engine/plugin.hpp>

STRESSPRIM_PLUGIN(registry) { registry.add(stressprim::engine::Implementation{.primitive = "cache", .name = "core"}); }
