// The other names by which people ask for the formats.
#pragma once

#include <string_view>

#include "../filter/words.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The format's own name if `text` is another name for one, and otherwise `text` without its blanks.
SOTTO_DETAIL_COLD std::string_view format_name(std::string_view text) noexcept {
  static constexpr const char* names[] = {"text", "json", "ecs", "gcp", "otel", "compact"};
  const int index = find_word(
      "txt|plain|plaintext|glog, jsonl|ndjson|jsonlines|json-lines|json_lines, elastic, "
      "stackdriver|google, otlp|opentelemetry, binary",
      trim(text));
  return index < 0 ? trim(text) : names[index];
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
