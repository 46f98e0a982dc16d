// How this program was built.
#pragma once

namespace stressprim::runner {

struct BuildInfo {
  const char* version;
  const char* commit;
  const char* compiler;
  const char* flags;
};

BuildInfo build_info();

}  // namespace stressprim::runner
