// The input is a spec, then optionally a zero byte and the name of a file to match it against.
#include <cstdint>
#include <sotto/detail/filter/spec.hpp>

#include "require.hpp"

using namespace sotto::detail;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::size_t split = input.find('\0');
  const std::string_view name =
      split == input.npos ? "../src/net/conn.cc" : input.substr(split + 1);
  const spec parsed(input.substr(0, split));

  std::string good_entries;
  for (const spec_entry& entry : parsed.entries()) {
    require(sotto::level::fatal <= entry.threshold && entry.threshold <= sotto::level::all,
            "a threshold is on the scale");
    require(0 <= entry.first_line && entry.first_line <= entry.last_line, "a range is in order");
    const field_condition& condition = entry.condition;
    require(!entry.has_condition() || (!condition.key.empty() && condition.text.front() == '[' &&
                                       condition.text.back() == ']'),
            "a condition has a key, between brackets");
    good_entries.append(" ").append(entry.text).append(" ;;");
  }
  if (good_entries.size() > spec::size_limit) return 0;

  const spec again(good_entries);
  require(again.error_count() == 0 && again.entries().size() == parsed.entries().size(),
          "the good entries parse alone");
  require(parsed.conditions().size() <= condition_limit, "conditions are within their limit");
  std::string plain_entries;
  for (std::size_t i = 0; i < parsed.entries().size(); ++i) {
    const spec_entry& entry = parsed.entries()[i];
    const field_condition& same = again.entries()[i].condition;
    require(entry.condition.key == same.key && entry.condition.value == same.value,
            "a condition does not depend on its neighbours");
    if (!entry.has_condition()) plain_entries.append(entry.text).append(",");
  }
  const spec plain(plain_entries);
  for (const std::string_view channel : {"", "net"}) {
    const file_rules rules = parsed.rules_for(name, channel);
    const file_rules same = again.rules_for(name, channel);
    for (const int line : {0, 1, 42, INT32_MAX}) {
      require(rules.threshold(line) == same.threshold(line), "bad entries and blanks do not count");
      require(rules.threshold(line) <= rules.loudest(), "no line is louder than the loudest");
      require(rules.threshold(line) == plain.rules_for(name, channel).threshold(line),
              "entries with a condition take nothing away");
      const auto louder = static_cast<sotto::level>(static_cast<int>(rules.loudest()) + 1);
      require(!rules.adds(line, louder, [](const field_condition&) { return true; }),
              "no condition is louder than the loudest");
    }
  }
  return 0;
}
