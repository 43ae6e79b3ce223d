// The rules for specs, formats, lists and paths. rules.hpp says what a rule is.
#pragma once

#include <string>
#include <string_view>

#include "../delivery/record_editor.hpp"
#include "../files/dated_files.hpp"
#include "../filter/spec.hpp"
#include "../platform/folder.hpp"
#include "../render/encoder.hpp"
#include "lists.hpp"
#include "paths.hpp"
#include "rules.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct text_rule : basic_rule {
  static bool read(std::string_view text, std::string& value, std::string&) {
    value = concat({text});
    return true;
  }
};

struct spec_rule : text_rule {
  static bool accept(const std::string& value, std::string& cause) {
    cause = spec(value).error();
    return cause.empty();
  }
};

// To turn the console's log on is not to ask for more detail.
struct console_spec_rule : spec_rule {
  static bool read(std::string_view text, std::string& value, std::string&) {
    value = concat({means_on(text) && !is_digit(text[0]) ? "info" : text});
    return true;
  }
};

// The recorder's spec is also its switch.
struct record_rule : spec_rule {
  static bool read(std::string_view text, std::string& value, std::string&) {
    value = concat({means_off(text) ? "" : means_on(text) && !is_digit(text[0]) ? "on" : text});
    return true;
  }

  static bool accept(std::string& value, std::string& cause) {
    if (same_word(trim(value), "off")) value.clear();
    return spec_rule::accept(value, cause);
  }
};

// Accepts any format from which an encoder can be made.
struct format_rule : text_rule {
  // A pattern may hold any text, '#' included.
  static std::string_view unwrap(std::string_view text) noexcept {
    return text.find('{') < text.size() ? unquoted(text) : basic_rule::unwrap(text);
  }

  static bool accept(const std::string& value, std::string& cause) {
    append_all(cause, {encoder(value).error()});
    return cause.empty();
  }
};

// Accepts a list of key=value, and replaces it with what parse_fields makes of it.
struct fields_rule : basic_rule {
  static bool read(std::string_view text, std::string& value, std::string&) {
    value = concat({means_off(text) ? "" : text});
    return true;
  }

  SOTTO_DETAIL_COLD static bool accept(std::string& value, std::string& cause) {
    if (value.size() > process_fields_limit)
      return refuse(cause, {"the fields may take at most ", process_fields_limit, " bytes"});
    std::string fields;
    const int bad_entry = parse_fields(unquoted(trim(value)), fields);
    value.swap(fields);
    return bad_entry == 0 ||
           refuse(cause, {"entry ", bad_entry,
                          " is not key=value; write the fields as in service=api,note=\"a, b\""});
  }
};

// It refuses nothing. A variable that names no keys hides every value, with a warning.
struct keys_rule : basic_rule {
  static std::string_view unwrap(std::string_view text) noexcept { return text; }

  static bool read(std::string_view text, std::string& value, std::string& cause) {
    bool names_no_keys = means_on(unquoted(text)) || same_word(unquoted(text), "all");
    for (std::size_t at = 0; (at = text.find('$', at) + 1) != 0 && at < text.size();)
      names_no_keys = names_no_keys || is_letter(text[at]) || text[at] == '{' || text[at] == '(';
    if (names_no_keys) {
      append_all(
          cause,
          {"'", text, "' is not a list of keys such as password,*_token; every value is hidden"});
    }
    value = concat({names_no_keys ? "*" : text});
    return true;
  }

  static bool accept(std::string& value, std::string&) {
    value = parse_keys(value);
    return true;
  }
};

// Accepts the path of a file. An empty value means no file.
struct path_rule : basic_rule {
  // A file that has the name of one of these words is written as ./off. Whoever writes a bare
  // number means a descriptor or a level.
  SOTTO_DETAIL_COLD static bool read(std::string_view text, std::string& value,
                                     std::string& cause) {
    if (means_off(text)) return true;
    if (means_on(text) || leading_digits(text) == text.size() ||
        is_one_of("-|stdin|stdout|stderr|syslog|journal|journald", text)) {
      return refuse(cause,
                    {"it takes the path of a file; write ./", text, " for one of that name"});
    }
    cause = expand_path(text, value);
    return cause.empty();
  }

  // The path becomes absolute, so that the file stays in place if the program changes its folder.
  SOTTO_DETAIL_COLD static bool accept(std::string& value, std::string& cause) {
    if (value.starts_with("~/"))
      return refuse(cause, {"only a shell expands '~'; give the full path"});
    if (value.starts_with('"') || value.starts_with('\''))
      return refuse(cause, {"write the path without quotes"});
    if (!value.empty()) value = absolute_path(value);
    return true;
  }
};

// Accepts the log's path, whose last part may hold a date. A stream's name is read as no file.
struct log_path_rule : path_rule {
  // The stream that the text names in place of a file, or `automatic` if it names none.
  SOTTO_DETAIL_COLD static console_target stream_named(std::string_view text) noexcept {
    return static_cast<console_target>(1 + find_word("stderr|console, stdout|-", text));
  }

  SOTTO_DETAIL_COLD static bool read(std::string_view text, std::string& value,
                                     std::string& cause) {
    if (stream_named(text) != console_target::automatic) return true;
    const std::string_view name = base_name(text);
    if (has_date_code(text.substr(0, text.size() - name.size())))
      return refuse(cause, {"a date may be in the file's name, but not in a folder's"});
    if (has_date_code(name) && !is_dated(name) && name.find("%F") > name.size())
      return refuse_date(cause);
    return path_rule::read(text, value, cause);
  }

  SOTTO_DETAIL_COLD static bool accept(std::string& value, std::string& cause) {
    expand_date(value);
    if (is_dated(value) && !has_whole_date(value)) return refuse_date(cause);
    return path_rule::accept(value, cause);
  }

  static bool refuse_date(std::string& cause) {
    return refuse(cause,
                  {"a dated name takes only %p and %Y, %m, %d, %H, each with those before it"});
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
