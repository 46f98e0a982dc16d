// JSON messages, one a line, over the socket between the program and a child process.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace stressprim::runner {

using Json = nlohmann::ordered_json;

// Where a child finds its end. Standard output is left to the code under test.
inline constexpr int child_descriptor = 3;

class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // False if the other end is gone.
  bool send(const Json& message);
  // The same for a message that is text already, with its line end. It allocates nothing.
  bool send_line(std::string_view line);

  // Nothing if no whole message came in time, a signal did, or the channel is now closed.
  std::optional<Json> receive(std::chrono::milliseconds patience);

  [[nodiscard]] bool closed() const { return closed_; }

 private:
  int descriptor_;
  std::string received_;
  bool closed_ = false;
};

}  // namespace stressprim::runner
