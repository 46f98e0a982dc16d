#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <stressprim/scenarios/cache/csv_reader.hpp>
#include <stressprim/scenarios/cache/detail/requests.hpp>
#include <stressprim/scenarios/cache/trace_reader.hpp>

namespace stressprim::cache {
namespace {

using detail::Id;

constexpr const char* binary_advice = "for a binary trace use --set format=oracle-general or --set format=int32-be";

// A decimal as a program would print it is that number, as in the binary formats. Other text is hashed (FNV-1a).
Id key_of(std::string_view text) {
  Id number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && (text.front() != '0' || text.size() == 1))
    return number;
  Id hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

class Keys {
 public:
  explicit Keys(engine::Input& input) : input_(input) {}

  void add(Id key) {
    input_.emit(std::as_bytes(std::span(&key, 1)));
    empty_ = false;
  }

  [[nodiscard]] bool empty() const { return empty_; }

 private:
  engine::Input& input_;
  bool empty_ = true;
};

void read_text(engine::Input& input, const engine::Params& params, Keys& keys) {
  engine::Lines lines(input, binary_advice);
  std::vector<std::string> sample;
  const auto refuse_table = [&] {
    if (params.text("format") != "auto" || !looks_like_table(sample)) return;
    throw engine::BadInput(
        "it looks like a table: choose the column of keys with --set column=, or take whole lines with --set "
        "format=text");
  };
  while (const auto line = lines.next()) {
    const std::string_view key = engine::trimmed(*line);
    if (key.empty() || key == "*") continue;
    keys.add(key_of(key));
    if (sample.size() == sample_lines) continue;
    sample.emplace_back(key);
    if (sample.size() == sample_lines) refuse_table();
  }
  if (sample.size() < sample_lines) refuse_table();
}

void read_csv(engine::Input& input, const engine::Params& params, Keys& keys) {
  engine::Lines lines(input, binary_advice);
  read_column(lines, params.text("column"), params.text("header"),
              [&](std::string_view key) { keys.add(key_of(key)); });
}

struct RecordLayout {
  std::size_t size;
  std::size_t key_offset;
  std::size_t key_size;
  bool big_endian;

  [[nodiscard]] Id key(const char* record) const {
    Id key = 0;
    for (std::size_t index = 0; index < key_size; ++index) {
      key = key << 8 | static_cast<unsigned char>(record[key_offset + (big_endian ? index : key_size - 1 - index)]);
    }
    return key;
  }
};

bool is_lines_of_text(std::string_view bytes) {
  const auto is_text = [](unsigned char byte) { return byte >= ' ' || std::isspace(byte) != 0; };
  return bytes.find('\n') != std::string_view::npos && std::ranges::all_of(bytes, is_text);
}

void read_records(engine::Input& input, const RecordLayout& layout, Keys& keys) {
  constexpr std::size_t records_at_once = 16384;
  std::vector<char> buffer(layout.size * records_at_once);
  std::size_t records = 0;
  while (const std::size_t size = input.read(buffer)) {
    if (records == 0 && is_lines_of_text({buffer.data(), size})) {
      throw engine::BadInput("it is text, not binary records; use --set format=text or --set format=csv");
    }
    for (std::size_t at = 0; at + layout.size <= size; at += layout.size, ++records) keys.add(layout.key(&buffer[at]));
    if (size % layout.size != 0) {
      throw engine::BadInput("record " + std::to_string(records + 1) + " has " + std::to_string(size % layout.size) +
                             " of its " + std::to_string(layout.size) +
                             " bytes: the file is truncated, or needs another --set format=");
    }
  }
}

void read_oracle_general(engine::Input& input, const engine::Params& /*params*/, Keys& keys) {
  read_records(input, {.size = 24, .key_offset = 4, .key_size = 8, .big_endian = false}, keys);
}

void read_int32_be(engine::Input& input, const engine::Params& /*params*/, Keys& keys) {
  read_records(input, {.size = 4, .key_offset = 0, .key_size = 4, .big_endian = true}, keys);
}

struct Format {
  std::string_view name;
  void (*read)(engine::Input&, const engine::Params&, Keys&);
};

constexpr std::array formats{Format{"text", read_text}, Format{"csv", read_csv},
                             Format{"oracle-general", read_oracle_general}, Format{"int32-be", read_int32_be}};

std::string_view format_by_name(const std::string& path) {
  std::string name = path.substr(path.rfind('/') + 1);
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const std::string_view compression : {".gz", ".xz", ".zst", ".zstd", ".bin"}) {
    if (name.ends_with(compression)) name.resize(name.size() - compression.size());
  }
  if (name.ends_with(".csv") || name.ends_with(".tsv")) return "csv";
  return name.find(".oraclegeneral") != std::string::npos ? "oracle-general" : "text";
}

void load_trace(engine::Input& input, const engine::Params& params) {
  const bool wants_table = !params.text("column").empty() || params.text("header") != "auto";
  std::string_view format = params.text("format");
  if (format == "auto") format = wants_table ? "csv" : format_by_name(input.name());
  if (wants_table && format != "csv") throw engine::BadInput("column and header apply only to --set format=csv");
  Keys keys(input);
  std::ranges::find(formats, format, &Format::name)->read(input, params, keys);
  if (keys.empty()) throw engine::BadInput("the trace has no requests");
}

engine::Parameter input_parameter(const char* name, const char* description, const char* initial,
                                  std::vector<engine::Value> choices = {}) {
  return {.name = name,
          .description = description,
          .initial = initial,
          .choices = std::move(choices),
          .shapes_input = true};
}

}  // namespace

engine::Scenario trace_scenario() {
  std::vector<engine::Value> format_names{"auto"};
  for (const Format& format : formats) format_names.emplace_back(std::string(format.name));
  return {.primitive = detail::primitive_name,
          .name = "trace",
          .description = "One pass of the requests in --input, from an empty cache",
          .kinds = {"hit", "miss"},
          .params = {detail::capacity_parameter(0), detail::create_cost_parameter(),
                     input_parameter("format", "Of the trace; auto goes by the file's name", "auto", format_names),
                     input_parameter("column", "Of the keys in a csv: a name, or a number from 1", ""),
                     input_parameter("header", "Whether a csv has one; auto if its first row holds no number", "auto",
                                     {"auto", "yes", "no"})},
          .input = engine::InputUse::required,
          .load = load_trace};
}

}  // namespace stressprim::cache
