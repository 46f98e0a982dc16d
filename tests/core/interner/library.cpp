#include "library.hpp"

namespace interner_library {

const std::type_info& width_type() { return typeid(Width); }

stressprim::Expected<const Width*> width(stressprim::Interner& interner, int bits) { return interner.get<Width>(bits); }

stressprim::Expected<const Unit*> register_unit(stressprim::Interner& interner) {
  return interner.register_singleton<Unit>();
}

bool register_private(stressprim::Interner& interner) { return interner.register_singleton<Private>().has_value(); }

}  // namespace interner_library
