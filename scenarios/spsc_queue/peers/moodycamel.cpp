#include <type_traits>

#include <stressprim/scenarios/spsc_queue/peers/moodycamel.hpp>
#include <stressprim/scenarios/spsc_queue/plugin.hpp>

namespace stressprim::spsc_queue {
namespace {

template <class T>
using MoodycamelAdapter = std::conditional_t<is_checked_item<T>, Moodycamel<T, 1>, Moodycamel<T>>;

}  // namespace
}  // namespace stressprim::spsc_queue

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  spsc_queue::add<spsc_queue::MoodycamelAdapter>(
      registry, "moodycamel", {"moodycamel::ReaderWriterQueue, growing", engine::ImplementationKind::peer});
}
