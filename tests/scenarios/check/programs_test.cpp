#include <gtest/gtest.h>

#include <stressprim/scenarios/check/programs.hpp>
#include <stressprim/scenarios/check/text.hpp>

#include "register_model.hpp"

namespace stressprim::check {
namespace {

Program generated(std::uint64_t seed) {
  Program program;
  engine::Random random(seed);
  contract<RegisterModel>()->generate(program, {.threads = 3, .calls = 4, .allocation_failure = true}, random);
  return program;
}

TEST(Programs, SurviveEncoding) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) EXPECT_EQ(decode(encode(generated(seed))), generated(seed));
}

TEST(Programs, DamagedTextIsRefused) {
  const std::string text = encode(generated(1));
  for (const std::string& damaged : {std::string(), text.substr(0, text.size() / 2), text + " 1", "x" + text,
                                     std::string("0 0 0 0 0 99999999999")}) {
    EXPECT_THROW(decode(damaged), engine::BadInput) << damaged;
  }
}

struct NeedsItsLastRead : RegisterModel {
  static bool valid(const Program& program) { return !program.after.empty(); }
};

TEST(Programs, ShrinkToTheCallsThatMatterAndStayValid) {
  const Call first{.op = RegisterModel::write, .value = 1};
  const Call second{.op = RegisterModel::write, .value = 2};
  Program program = generated(1);
  program.threads[0][2] = first;
  program.threads[2][0] = second;
  const auto model = contract<NeedsItsLastRead>();
  const Program least = shrink(*model, program, [&](const Program& candidate) {
    std::ptrdiff_t found = 0;
    for (const auto& calls : candidate.threads)
      found += std::ranges::count(calls, first) + std::ranges::count(calls, second);
    return found == 2;
  });
  EXPECT_EQ(to_text(*model, least), "thread 0: write(1)\nthread 1: write(2)\nafter: read()\n");
}

}  // namespace
}  // namespace stressprim::check
