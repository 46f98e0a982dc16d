#include <stressprim/cli/build_info.hpp>

#include "commit.h"

namespace stressprim::cli {

BuildInfo build_info() { return {STRESSPRIM_VERSION, STRESSPRIM_COMMIT, STRESSPRIM_COMPILER, STRESSPRIM_FLAGS}; }

}  // namespace stressprim::cli
