// The checker against Porcupine's verdicts on recorded histories of etcd and of a key-value store.
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <stressprim/scenarios/check/linearizability.hpp>
#include <stressprim/scenarios/check/plugin.hpp>

namespace stressprim::check {
namespace {

struct RecordedModel {
  static void generate(Program&, const Shape&, engine::Random&) {}
  static std::string text(const Call&) { return {}; }
  static std::string text(const Call&, const Result&) { return {}; }
};

struct EtcdModel : RecordedModel {
  enum Op { read, write, cas };
  enum Status { unknown, ok, refused };
  static constexpr std::int64_t nil = -1;

  using State = std::int64_t;
  static State initial(const Config&) { return nil; }
  static bool step(State& held, const Call& call, const Result& result) {
    if (call.op == read) return result.value == held;
    const bool applies = call.op == write || held == call.other;
    if (applies) held = call.value;
    return result.status == unknown || applies == (result.status == ok);
  }
  static bool reads_only(const Call& call, const Result& result) { return call.op == read || result.status == refused; }
};

// Lines read "INFO jepsen.util - PROCESS TYPE OPERATION VALUE".
History parse_etcd(std::istream& in) {
  History history;
  std::map<std::uint32_t, std::size_t> open;
  std::uint64_t stamp = 0;
  for (std::string line; std::getline(in, line); ++stamp) {
    std::erase_if(line, [](char c) { return c == '[' || c == ']'; });
    std::istringstream fields(line.substr(line.find(" - ") + 3));
    std::uint32_t process = 0;
    std::string type, op, first, second;
    fields >> process >> type >> op >> first >> second;
    if (type == ":invoke") {
      Call call{.op = EtcdModel::read};
      if (op == ":write") call = {.op = EtcdModel::write, .value = std::stoi(first)};
      if (op == ":cas") call = {.op = EtcdModel::cas, .value = std::stoi(second), .other = std::stoi(first)};
      open[process] = history.events.size();
      history.events.push_back({.call = call, .called = stamp, .thread = process});
    } else if (Event& event = history.events[open.at(process)]; first != ":timed-out") {
      event.returned = stamp;
      event.result.status = type == ":ok" ? EtcdModel::ok : EtcdModel::refused;
      if (op == ":read") event.result.value = first == "nil" ? EtcdModel::nil : std::stoi(first);
    } else if (op == ":read") {
      event.result.status = skipped;
    }
  }
  return history;
}

struct StoreModel : RecordedModel {
  enum Op { get, put, append };
  static inline std::vector<std::string> texts;  // keys aside, calls and results hold indices into this

  using State = std::string;
  static State initial(const Config&) { return {}; }
  static bool step(State& held, const Call& call, const Result& result) {
    if (call.op == put) held.clear();
    if (call.op != get) held += texts[call.value];
    return call.op != get || held == texts[result.value];
  }
  static bool reads_only(const Call& call, const Result&) { return call.op == get; }
  static std::int64_t partition(const Call& call) { return call.key; }
  static std::uint64_t hash(const State& held) { return std::hash<State>()(held); }
};

// Lines read {:process P, :type T, :f F, :key "K", :value "V"}.
History parse_store(std::istream& in) {
  History history;
  std::map<std::uint32_t, std::size_t> open;
  std::uint64_t stamp = 0;
  for (std::string line; std::getline(in, line); ++stamp) {
    const auto field = [&](const std::string& name) {
      const std::size_t begin = line.find(name + " ") + name.size() + 1;
      std::string text = line.substr(begin, line.find_first_of(",}", begin) - begin);
      std::erase(text, '"');
      return text;
    };
    const auto process = static_cast<std::uint32_t>(std::stoi(field(":process")));
    const std::int64_t value = std::ssize(StoreModel::texts);
    StoreModel::texts.push_back(field(":value"));
    if (field(":type") == ":invoke") {
      const int op = field(":f") == ":get"   ? StoreModel::get
                     : field(":f") == ":put" ? StoreModel::put
                                             : StoreModel::append;
      open[process] = history.events.size();
      history.events.push_back({.call = {op, std::stoi(field(":key")), value}, .called = stamp, .thread = process});
    } else {
      history.events[open.at(process)].result.value = value;
      history.events[open.at(process)].returned = stamp;
    }
  }
  return history;
}

void expect_same_verdicts(const std::string& folder, const Contract& model, History (*parse)(std::istream&)) {
  constexpr std::uint64_t budget = 50'000'000;
  const std::filesystem::path data = STRESSPRIM_TEST_DATA;
  if (data.empty()) GTEST_SKIP() << "STRESSPRIM_TEST_DATA is not set";
  const auto files = nlohmann::json::parse(std::ifstream(data / "expected.json")).at("files");
  std::size_t checked = 0;
  for (const auto& entry : std::filesystem::directory_iterator(data / folder)) {
    const auto& expected = files.at(folder + "/" + entry.path().filename().string());
    std::ifstream in(entry.path());
    const History history = parse(in);
    EXPECT_EQ(history.events.size(), expected.at("operations").get<std::size_t>()) << entry;
    EXPECT_EQ(Checker(model, budget).check(history),
              expected.at("linearizable").get<bool>() ? Verdict::linearizable : Verdict::violation)
        << entry;
    ++checked;
  }
  EXPECT_GT(checked, 0U);
}

TEST(Porcupine, Etcd) { expect_same_verdicts("histories/etcd", *contract<EtcdModel>(), parse_etcd); }

TEST(Porcupine, KeyValueStore) { expect_same_verdicts("histories/kv", *contract<StoreModel>(), parse_store); }

}  // namespace
}  // namespace stressprim::check
