// Decompresses gzip, bzip2, xz and zstd, each through its own library, which verifies the format's checksums.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace stressprim::engine {

// Fills the buffer and returns its size; it falls short only at the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;

// What `source` holds, whether compressed or not. Reading throws BadInput for data that is damaged or cut short.
ByteSource decompressed(ByteSource source);

}  // namespace stressprim::engine
