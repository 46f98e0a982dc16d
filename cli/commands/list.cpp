// `stressprim list`: the primitives with their implementations, scenarios and parameters.
#include <CLI/CLI.hpp>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/listing.hpp>
#include <stressprim/cli/text/streams.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>

namespace stressprim::cli {

Action list_command(CLI::App& app) {
  struct Arguments {
    std::string primitive;
    std::vector<std::string> plugins;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  app.add_option("PRIMITIVE", arguments->primitive, "Only this one, with its parameters")->type_name("");
  add_plugin_option(app, arguments->plugins);
  app.add_flag("--json", arguments->json, "For programs");
  app.footer("Examples:\n  stressprim list cache\n  stressprim list --json --plugin build/mine.so");

  return [arguments] {
    engine::Catalog catalog;
    for (const std::string& warning : runner::load_catalog_safely(catalog, arguments->plugins)) print_warning(warning);
    const auto listing = arguments->json ? catalog_json : catalog_text;
    print_text(stdout, listing(catalog, arguments->primitive));
    return 0;
  };
}

}  // namespace stressprim::cli
