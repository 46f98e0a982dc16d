#include <cstring>
#include <set>

#include <gtest/gtest.h>

#include <stressprim/scenarios/cache/trace_reader.hpp>

namespace stressprim::cache {
namespace {

using namespace std::string_literals;
using TraceKeys = std::vector<std::uint64_t>;

struct Options {
  std::string format = "auto";
  std::string column;
  std::string header = "auto";
};

struct StringInput final : engine::Input {
  const std::string& name() const override { return file; }
  std::size_t read(std::span<char> buffer) override {
    const std::size_t size = bytes.copy(buffer.data(), buffer.size());
    bytes.erase(0, size);
    return size;
  }
  void emit(std::span<const std::byte> parsed) override {
    std::memcpy(&keys.emplace_back(), parsed.data(), parsed.size());
  }

  std::string file;
  std::string bytes;
  TraceKeys keys;
};

TraceKeys keys_in(const std::string& file, const std::string& bytes, const Options& options = {}) {
  StringInput input;
  input.file = file;
  input.bytes = bytes;
  trace_scenario().load(
      input, engine::Params({{"format", options.format}, {"column", options.column}, {"header", options.header}}));
  return input.keys;
}

void expect_refusal(const std::string& file, const std::string& bytes, const Options& options,
                    const std::string& part) {
  try {
    keys_in(file, bytes, options);
    ADD_FAILURE() << "accepted, though it should say " << part;
  } catch (const engine::BadInput& error) {
    EXPECT_NE(std::string(error.what()).find(part), std::string::npos) << error.what();
  }
}

TEST(TraceReader, TextSkipsBlankLinesAndMarkers) {
  EXPECT_EQ(keys_in("t", "\xEF\xBB\xBF 7 \r\n\r\n*\n0\r18446744073709551615"), (TraceKeys{7, 0, UINT64_MAX}));
}

TEST(TraceReader, TextKeysAreEqualOnlyIfTheirTextIs) {
  const TraceKeys keys = keys_in("t", "7\n07\n+7\n7.0\n18446744073709551623\na, b\nA, b\n\ta, b \n");
  EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 7U);
  EXPECT_EQ(keys.at(5), keys.at(7));
}

TEST(TraceReader, BinaryFormatsGiveTheSameKeysAsText) {
  EXPECT_EQ(keys_in("t", "\0\0\1\2\xFF\0\0\0"s, {"int32-be"}), (TraceKeys{258, 0xFF000000}));
  const std::string record = "time\2\1\0\0\0\0\0\0size-next-at"s;
  EXPECT_EQ(keys_in("w.oracleGeneral.bin.zst", record + record), (TraceKeys{258, 258}));
}

TEST(TraceReader, TablesAreReadAsPeopleSaveThem) {
  for (const char* table : {"op,key\nr,1\nw,2\n", "op;key\r\nr;1\r\n;\r\n\r\nw;2", "op\tKey\nr\t 1 \nw\t2\n",
                            "\"op\",\"key\"\n\"r,\"\"x\"\"\",\"1\"\n\"w\nw\", \"2\"\n", "sep=;\nop;key\nr;1\nw;2\n",
                            "Monday's requests,\n\nop,key,\nr,1,\nop,key,\nw,2,\n"}) {
    EXPECT_EQ(keys_in("t.CSV.gz", table, {.column = "key"}), (TraceKeys{1, 2})) << table;
    EXPECT_EQ(keys_in("-", table, {.column = "2"}), (TraceKeys{1, 2})) << table;
  }
}

TEST(TraceReader, AFirstRowWithANumberIsNoHeaderUnlessSaidToBe) {
  EXPECT_EQ(keys_in("t.csv", "r,1\nw,2\n", {.column = "2"}), (TraceKeys{1, 2}));
  EXPECT_EQ(keys_in("t.csv", "r,1\nw,2\n", {.column = "2", .header = "yes"}), (TraceKeys{2}));
  EXPECT_EQ(keys_in("t.csv", "key\n1\n"), (TraceKeys{1}));
  EXPECT_EQ(keys_in("t.csv", "a\nb\n", {.header = "no"}).size(), 2U);
}

TEST(TraceReader, TheWrongFormatIsMetWithTheOptionToUse) {
  expect_refusal("t", "\0\0\1\2"s, {}, "--set format=");
  expect_refusal("t", "1\n2\n", {"int32-be"}, "--set format=text");
  expect_refusal("t.csv", "op,key\nr,1\n", {}, "--set column=");
  expect_refusal("-", "op,key\nr,1\n", {}, "--set column=");
  EXPECT_EQ(keys_in("-", "op,key\nr,1\n", {"text"}).size(), 2U);
  expect_refusal("t", "1\n", {"text", "key"}, "only to --set format=csv");
}

TEST(TraceReader, DamageIsNamedWithItsPlace) {
  expect_refusal("t", "\n*\n", {}, "no requests");
  expect_refusal("t.csv", "op,key\n", {.column = "key"}, "no requests");
  expect_refusal("t", "\0\0\1\2\0"s, {"int32-be"}, "record 2 has 1 of its 4 bytes");
  expect_refusal("t.csv", "op,key\nr,1\n", {.column = "id"}, "names none of: op, key");
  expect_refusal("t.csv", "op,key\nr,1\n", {.column = "3"}, "between 1 and 2");
  expect_refusal("t.csv", "key,key\n1,1\n", {.column = "key"}, "several columns");
  expect_refusal("t.csv", "op,key\nr,1\n\nw\n", {.column = "key"}, "line 4: 1 cells");
  expect_refusal("t.csv", "op,key\nr,1\nw,1,000\nr,2\n", {.column = "key"}, "line 3: 3 cells");
  expect_refusal("t.csv", "op,key\nr,\n", {.column = "key"}, "line 2: the key, in column 2, is empty");
  expect_refusal("t.csv", "op,key\nr,1\n\"w,2\n", {.column = "key"}, "line 3: a quote is not closed");
  expect_refusal("t.csv", "op,key\nr,1.23E+15\n", {.column = "key"}, "rounded");
}

}  // namespace
}  // namespace stressprim::cache
