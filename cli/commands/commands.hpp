// Each command is a file with one function, which declares its options and returns what runs it, and a row in main.cpp.
#pragma once

#include <functional>

namespace CLI {
class App;
}

namespace stressprim::cli {

// Returns the exit code. BadInput and InputError become 2, and any other exception 5.
using Action = std::function<int()>;

Action list_command(CLI::App& app);
Action run_command(CLI::App& app);
Action micro_command(CLI::App& app);
Action stress_command(CLI::App& app);
Action explore_command(CLI::App& app);
Action replay_command(CLI::App& app);
Action compare_command(CLI::App& app);
Action gate_command(CLI::App& app);
Action export_command(CLI::App& app);
Action merge_command(CLI::App& app);

}  // namespace stressprim::cli
