// sotto explain: says which threshold a spec gives each source file.
#include <sotto/detail/routing/router.hpp>

#include "filter.hpp"
#include "live.hpp"
#include "terminal.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

int explain(const arguments& given) {
  if (given.has("--pid") && given.has("SPEC")) throw usage_error("--pid takes no spec or file");
  if (given.has("--pid")) return explain_process(*given.value("--pid"));
  if (!given.has("FILE"))
    throw usage_error(given.has("SPEC") ? "a file is required" : "a spec is required, or --pid");
  const std::string spec_text = *given.value("SPEC");
  const spec parsed = checked_spec(spec_text);

  router rules;
  rules.put(std::make_unique<detail::selection>(spec_text, audience{}));
  for (const std::string& name : given.values("FILE")) {
    rules.learn(hash_of(name, {}), name, {}, sotto::level::all);
    // Any file may use a channel, so each one that the spec names gets a line too.
    for (const spec_entry& entry : parsed.entries()) {
      if (entry.covers(name, entry.channel))
        rules.learn(hash_of(name, entry.channel), name, entry.channel, sotto::level::all);
    }
  }
  print_lines(rules.explain());
  return success;
}

}  // namespace

verb explain_verb() {
  return {.name = "explain",
          .summary = "Say which threshold each source file gets, and why",
          .details = "Give a spec and files, or a live process.",
          .options = {{.name = "SPEC", .help = "A spec, as in SOTTO_LOG"},
                      {.name = "FILE",
                       .help = "A source file, named as the compiler sees it",
                       .count = occurs::any_times,
                       .offers = completion::files},
                      {.name = "--pid",
                       .value = "PID",
                       .help = "The id or name of a process that has SOTTO_CONTROL=on",
                       .offers = completion::processes}},
          .examples = {{"Try a spec on a file", "sotto explain 'warning,net/*=2' src/net/conn.cc"},
                       {"Ask a live process", "sotto explain --pid shop"}},
          .run = explain};
}

}  // namespace sotto_tool
