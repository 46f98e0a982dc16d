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
  std::string separator = "auto";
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
  trace_scenario().load(input, engine::Params({{"format", options.format},
                                               {"column", options.column},
                                               {"header", options.header},
                                               {"separator", options.separator}}));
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
                            "Monday's requests,\n\nop,key,\nr,1,\nop,key,\nw,2,\n", "op key\nr 1\nw 2\n",
                            "  op   key \n   r     1\n\"w w\"  2\n", "Requests by key\nop key\nr 1\nw 2\n",
                            "op | key\nr | 1\nw | 2\n", "2024-05-01\nop,key\nr,1\n2024-05-01\n\uFEFFop,key\nw,2\n",
                            "Host,web,Monday\nop,key\nr,1\nw,2\n", "op,key,note\nr,1,\nw,2,\n",
                            "time;key\n0,5;1\n1,5;2\n", "time,key\n2024-05-01 10:00,1\n2024-05-01 10:01,2\n"}) {
    EXPECT_EQ(keys_in("t.CSV.gz", table, {.column = "key"}), (TraceKeys{1, 2})) << table;
    EXPECT_EQ(keys_in("-", table, {.column = "2"}), (TraceKeys{1, 2})) << table;
  }
}

TEST(TraceReader, AFirstRowIsAHeaderOrARequestOnlyOnEvidence) {
  EXPECT_EQ(keys_in("t.csv", "r,1\nw,2\n", {.column = "2"}), (TraceKeys{1, 2}));
  EXPECT_EQ(keys_in("t.csv", "r,1\nw,2\n", {.column = "2", .header = "yes"}), (TraceKeys{2}));
  EXPECT_EQ(keys_in("t.csv", "key\n1\nkey\n2\n"), (TraceKeys{1, 2}));
  EXPECT_EQ(keys_in("t.csv", "day,key\n2024-05-01,a\n", {.column = "2"}), keys_in("t", "a"));
  EXPECT_EQ(keys_in("t.csv", "7\nx\n7\n"), keys_in("t", "7\nx\n7\n"));
  EXPECT_EQ(keys_in("t.csv", "sep=;\n1;r\n2;w\n", {.column = "1"}), (TraceKeys{1, 2}));
  for (const char* unclear :
       {"x\ny\nx\n", "k1\nk2\n", "x,get\ny,set\n", "x,,\ny,1,2\n", "1,NA\n2,5\n", "Of,2024\nkey,op\n1,r\n"}) {
    expect_refusal("t.csv", unclear, {.column = "1"}, "--set header=no");
  }
}

TEST(TraceReader, NoRequestIsDroppedForLookingLikeTheHeader) {
  const char* keys = "x\ny\nx\nx\n";
  EXPECT_EQ(keys_in("t.csv", keys, {.header = "no"}), keys_in("t", keys));
  expect_refusal("t.csv", keys, {.header = "yes"}, "line 3: the header comes again");
  EXPECT_EQ(keys_in("t.csv", "x,,\ny,1,2\n", {.column = "1", .header = "no"}), keys_in("t", "x\ny"));
}

TEST(TraceReader, WhatCouldBeATableIsNotTakenForAList) {
  for (const char* table :
       {"0,k,get\n1,k,get\n", "0 k 44\n1 k 44\n", "0\tk\n1\tk\n", "0;k\n", "a|b\nc|d\n", "title\n0 k\n1 k 9\n",
        "{\"key\":1}\n{\"key\":2}\n", "[\n1,\n2,\n3,\n4,\n5,\n6,\n7,\n8,\n9,\n10,\n11,\n12,\n13\n]\n"}) {
    expect_refusal("t", table, {}, "--set column=");
    expect_refusal("t", table, {}, "--set format=text");
    EXPECT_FALSE(keys_in("t", table, {"text"}).empty());
  }
  expect_refusal("t.csv.bz2", "0,k\n1,k\n", {}, "--set column=");
  expect_refusal("t", "{\"t\":0,\"key\":1}\n", {.column = "2"}, "JSON Lines");
  expect_refusal("t", "key\n1\n2\n", {}, "--set header=yes");
  EXPECT_EQ(keys_in("t", "key\n1\n2\n", {.header = "yes"}), (TraceKeys{1, 2}));
  EXPECT_EQ(keys_in("t", "new york\nparis\nnew york\n").size(), 3U);
}

TEST(TraceReader, PublishedLayoutsAreReadByNumber) {
  // Twitter's, MSR's, SPC's and a CDN's.
  EXPECT_EQ(keys_in("cluster", "0,n|u:a,5,90,1,get,0\n0,n|u:b,5,90,1,set,60\n", {.column = "2"}),
            keys_in("t", "n|u:a\nn|u:b", {"text"}));
  EXPECT_EQ(keys_in("web.csv", "128100000000000001,web,0,Read,4096,512,90\n", {.column = "5"}), (TraceKeys{4096}));
  EXPECT_EQ(keys_in("t.spc", "0,640,8192,w,0.000100\r\n1,16,512,r,0.020000\r\n", {.column = "2"}),
            (TraceKeys{640, 16}));
  EXPECT_EQ(keys_in("t.tr", "0 31 900 1\n0 32 70 1\n", {.column = "2"}), (TraceKeys{31, 32}));
}

TEST(TraceReader, TwoSeparatorsAreSettledOrAskedAbout) {
  EXPECT_EQ(keys_in("t.csv", "1,a|b|c\n2,a|b|d\n", {.column = "2"}), keys_in("t", "a|b|c\na|b|d", {"text"}));
  EXPECT_EQ(keys_in("t.tsv", "1\ta,b,c\n2\ta,b,d\n", {.column = "1"}), (TraceKeys{1, 2}));
  expect_refusal("t", "1,a|b|c\n2,a|b|d\n", {.column = "2"}, "--set separator=comma or --set separator=bar");
  expect_refusal("t.csv", "0,5;1\n1,5;2\n", {.column = "2"}, "--set separator=semicolon or");
  EXPECT_EQ(keys_in("t.csv", "0,5;1\n1,5;2\n", {.column = "2", .separator = "semicolon"}), (TraceKeys{1, 2}));
  expect_refusal("t.csv", "1|a|0,5\n2|b|1,5\n", {.column = "2"}, "--set separator=bar");
  expect_refusal("t.csv", "key\na|1\na|2\n", {.column = "1"}, "--set separator=comma");
  expect_refusal("t.csv", "key time\n1 0,5\n2 1,5\n", {.column = "1"}, "--set separator=space");
  EXPECT_EQ(keys_in("t.csv", "\n \n", {.column = "1"}), TraceKeys{});
  for (const char* words : {"0 a|1\n1 a|2\n", "0 a,b 9\n1 a,c 9\n"})
    expect_refusal("t", words, {.column = "2"}, "separator=space");
  EXPECT_EQ(keys_in("t", "2024-05-01 10:00,1\n2024-05-01 10:01,2\n", {.column = "2"}), (TraceKeys{1, 2}));
  expect_refusal("t.csv", "1 a\n2 b\n", {.column = "1"}, "--set separator=space");
}

TEST(TraceReader, TheKeysOfOneColumnMayHoldSpaces) {
  const TraceKeys keys = keys_in("t", "GET /a\nGET /b\n", {"text"});
  EXPECT_EQ(keys_in("t", "Key\nGET /a\nGET /b\n", {.column = "key"}), keys);
  EXPECT_EQ(keys_in("t.csv", "cache key\nGET /a\nGET /b\n", {.column = "cache key"}), keys);
  EXPECT_EQ(keys_in("t.csv", "key\nGET /a\nGET /b\n", {.header = "yes"}), keys);
}

TEST(TraceReader, UnevenRowsOfWordsNeedTheSeparatorNamed) {
  const char* log = "0 put 1 90\n1 get 2 90 0 89\n";
  expect_refusal("t", log, {.column = "3"}, "line 2: 6 cells");
  EXPECT_EQ(keys_in("t", log, {.column = "3", .separator = "space"}), (TraceKeys{1, 2}));
}

TEST(TraceReader, ArcExpandsEachStartAndCount) {
  for (const char* trace : {"10 3 0 0\n99 0 0 1\n11 1 0 2\n", "start,count\r\n10,3\r\n\r\n11,1"}) {
    EXPECT_EQ(keys_in("t.lis", trace, {"arc"}), (TraceKeys{10, 11, 12, 11}));
  }
  EXPECT_EQ(keys_in("t.lis", "10 3 0 0\n11 1 0 1\n", {.column = "1"}), (TraceKeys{10, 11}));
  for (const char* bad : {"1\n", "1 -2 0 0\n", "1 1048577 0 0\n", "18446744073709551615 2 0 0\n"}) {
    expect_refusal("t", bad, {"arc"}, "line 1: --set format=arc needs");
  }
  expect_refusal("t", "1 16 0 0\n2 1", {"arc"}, "line 2: 2 cells");
}

TEST(TraceReader, RoundedKeysAreRefusedInAnySpelling) {
  for (const std::string key :
       {"1.23457e+18", "1,23457E+18", "1.2E18", "1e+18", "-1.5e+20", "1.234567890123456768e+18"}) {
    expect_refusal("t.csv", "op;key\nr;" + key, {.column = "key"}, "line 2: the key " + key + " has been rounded");
    expect_refusal("t", "1\n" + key, {}, "rounded");
    EXPECT_EQ(keys_in("t", key, {"text"}).size(), 1U);
  }
  EXPECT_EQ(keys_in("t", "1e18\n1.200000e+01\n1.5e-3\n1.2e\ne+5\n").size(), 5U);
}

TEST(TraceReader, LineNumbersAndQuotesHoldBeyondTheSample) {
  for (std::size_t rows = 28; rows < 36; ++rows) {
    std::string table = "key,note\n\n";
    for (std::size_t row = 0; row < rows; ++row) table += "1,x\n";
    table += "2,\"two\nlines\"\n";
    EXPECT_EQ(keys_in("t.csv", table, {.column = "key"}).size(), rows + 1);
    expect_refusal("t.csv", table + ",x\n", {.column = "key"}, "line " + std::to_string(rows + 5) + ": the key");
  }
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
  expect_refusal("t.csv", "time,key\n1,5\nTotal,5\n", {.column = "key"}, "line 3: a total");
  expect_refusal("t", "| op | key |\n|---|---|\n| r | 1 |\n", {.column = "key"}, "line 2: a total, a rule");
  expect_refusal("t", "# op key\nr 1\n", {.column = "op"}, "line 2: 2 cells, where the table has 3");
  expect_refusal("t", "\0\0\1\2\0"s, {"int32-be"}, "record 2 has 1 of its 4 bytes");
  expect_refusal("t.csv", "op,key\nr,1\n", {.column = "id"}, "names none of: op, key");
  expect_refusal("t.csv", "op,key\nr,1\n", {.column = "3"}, "between 1 and 2");
  expect_refusal("t.csv", "key,key\n1,1\n", {.column = "key"}, "several columns");
  expect_refusal("t.csv", "op,key\nr,1\n\nw\n", {.column = "key"}, "line 4: 1 cells");
  expect_refusal("t.csv", "op,key\nr,1\nw,1,000\nr,2\n", {.column = "key"}, "line 3: 3 cells");
  expect_refusal("t.csv", "op,key\nr,\n", {.column = "key"}, "line 2: the key, in column 2, is empty");
  expect_refusal("t.csv", "op,key\nr,1\n\"w,2\n", {.column = "key"}, "line 3: a quote is not closed");
  expect_refusal("t.csv", "op,key\n\"r,1\nw,2\n\"r,3\n", {.column = "key"}, "line 2: a quote is not closed");
  expect_refusal("t.csv", "op,key\nr,1" + std::string(70'000, ','), {.column = "key"}, "line 2: over the limit");
  expect_refusal("t.csv", "op,key\nr,1.23E+15\n", {.column = "key"}, "rounded");
}

}  // namespace
}  // namespace stressprim::cache
