// Lets `stressprim explore` count how often its programs reach a rare path. In any other build this is no code at all.
#pragma once

namespace stressprim::detail {

using RarePathObserver = void (*)(const char* counter);

#ifdef STRESSPRIM_EXPLORE
inline RarePathObserver rare_path_observer = nullptr;

inline void observe_rare_paths(RarePathObserver observer) noexcept { rare_path_observer = observer; }

inline void reach_rare_path(const char* counter) noexcept {
  if (rare_path_observer != nullptr) rare_path_observer(counter);
}
#else
inline void observe_rare_paths(RarePathObserver) noexcept {}
inline void reach_rare_path(const char*) noexcept {}
#endif

}  // namespace stressprim::detail
