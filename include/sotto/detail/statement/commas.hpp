// Detects that the preprocessor has cut a macro's operand at a comma, as it does in
// `SOTTO_CHECK(v == std::vector<int>{1, 2})`, before the compiler stumbles over the pieces.
//
// It sees only the text of the arguments, and where that leaves doubt it finds nothing wrong.
#pragma once

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether the braces and brackets outside string literals do not pair up. It gives up at a
// character literal or a raw string, which it cannot read.
constexpr bool has_unpaired_brace(const char* text) {
  int depth = 0;
  bool in_string = false;
  for (; *text != '\0'; ++text) {
    if (in_string) {
      in_string = *text != '"';
      if (*text == '\\') ++text;
    } else if (*text == '\'' || (*text == 'R' && text[1] == '"')) {
      return false;
    } else {
      in_string = *text == '"';
      if (*text == '{' || *text == '[') ++depth;
      if (*text == '}' || *text == ']') --depth;
    }
  }
  return depth != 0;
}

// Whether the end of a template's argument list stands where a format should.
constexpr bool closes_template(const char* text) {
  for (char last = ' '; *text != '>' || last == '-'; last = *text++) {
    for (const char opener : "\"'([{<") {  // and the terminator
      if (*text == opener) return false;
    }
  }
  while (*text != '\0' && *text != '?') ++text;
  return *text == '\0';
}

constexpr bool is_cut_at_comma(const char* first, const char* second, const char* rest) {
  return has_unpaired_brace(first) || has_unpaired_brace(second) || closes_template(rest);
}

// Turns that finding into an error that says what to write.
template <bool IsCut>
struct whole_operands {
  static_assert(!IsCut, "add parentheses around an operand that holds a comma");
  static constexpr bool value = true;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
