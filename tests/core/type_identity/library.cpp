#include "types.hpp"

void identity::fill(Library& library) {
  library.shared_types = shared_types();
  library.private_types = private_types();
  library.shared_config = stressprim::LazyConfig::of(Of<L2Cache>{});
  library.private_config = stressprim::LazyConfig::of(Of<Unnamed>{});
  static_cast<void>(library.interner.register_singleton<L2Cache>());
  static_cast<void>(library.interner.register_singleton<LocalToStatic>());
}
