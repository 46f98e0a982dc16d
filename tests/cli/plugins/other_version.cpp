// A plugin from a release with another interface.
#include <cstdlib>

extern "C" [[gnu::visibility("default")]] int stressprim_plugin_interface() { return 999; }
extern "C" [[gnu::visibility("default")]] void stressprim_plugin_register(void*) { std::abort(); }
