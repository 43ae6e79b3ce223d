// The input is what --since and --where are given, and also the value of a field.
#include <cstdint>
#include <string>

#include "filter.hpp"
#include "require.hpp"
#include "times.hpp"

using namespace sotto::detail;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  if (const auto time = sotto_tool::parse_moment(text, 1'798'214'954'000'000'000))
    require(time->first <= time->last + 1, "a time does not end before it starts");

  static const prepared_site origin{site{}};
  static const thread_label thread(1, 2, {});
  buffer items;
  append_item(items, item_role::key, std::string_view("a"));
  append_item(items, item_role::value, std::string_view(text));
  const sotto_tool::entry record{&origin, &thread, 0, items.view()};
  if (sotto_tool::read_quantity(text))
    require(sotto_tool::condition("a>=" + text).holds(record), "a number is as large as itself");
  try {
    sotto_tool::condition(text).holds(record);
  } catch (const sotto_tool::usage_error& error) {
    require(std::string_view(error.what()).starts_with("--where"), "a refusal names the option");
  }
  return 0;
}
