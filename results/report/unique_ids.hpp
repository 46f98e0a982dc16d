// Other people's tests and benchmarks may have one name twice, and a report's cases may not.
#pragma once

#include <map>
#include <string>

namespace stressprim::results {

class UniqueIds {
 public:
  // "name", then "name (2)" and so on.
  std::string take(const std::string& name) {
    const int use = ++uses_[name];
    return use == 1 ? name : take(name + " (" + std::to_string(use) + ")");
  }

 private:
  std::map<std::string, int> uses_;
};

}  // namespace stressprim::results
