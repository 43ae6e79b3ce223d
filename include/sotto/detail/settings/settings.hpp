// Checking what the program asks for, and laying one source of settings over another.
#pragma once

#include <string>
#include <string_view>

#include "../port/setting_table.hpp"
#include "../recorder/recording_owner.hpp"
#include "number_rules.hpp"
#include "text_rules.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Copies the rows that are set in `top` to `values`.
SOTTO_DETAIL_COLD void overlay(setting_values& values, const setting_values& top) {
#define SOTTO_DETAIL_ROW(field, ...) \
  if (top.field.is_set) values.field.set(top.field.value);
  SOTTO_DETAIL_SETTINGS(SOTTO_DETAIL_ROW)
#undef SOTTO_DETAIL_ROW
}

// Works out what is in force. Whoever runs the program has the last word, with three exceptions.
SOTTO_DETAIL_COLD void combine_sources(setting_values& in_force, const setting_values& program,
                                       const setting_values& environment) {
  overlay(in_force, program);
  overlay(in_force, environment);
  // This one changes the program's control flow.
  if (program.on_fatal.is_set) in_force.on_fatal.set(program.on_fatal.value);
  // These two merge, so that the environment cannot expose what the program hides.
  const auto join = [](std::string_view first, const char* separator, std::string_view second) {
    return concat({first, first.empty() || second.empty() ? "" : separator, second});
  };
  in_force.fields.set(join(program.fields.value, "\n", environment.fields.value));
  in_force.redact.set(join(program.redact.value, ",", environment.redact.value));
  // SOTTO_RECORD_FILE asks for a recording, unless either source has said what to record.
  if (!in_force.record.is_set && !environment.record_file.value.empty())
    in_force.record.value = concat({"debug"});
}

// A spec of nothing but blanks and separators counts as none.
SOTTO_DETAIL_COLD bool has_entries(std::string_view spec_text) {
  return !spec(spec_text).entries().empty();
}

struct setting_error {
  std::string_view field;
  std::string cause;  // empty if there is no error
};

// Returns the first value from the program that its rule refuses. If there is none, it puts each
// value into its plain form, in which a path is absolute.
SOTTO_DETAIL_COLD setting_error accept_from_program(setting_values& given) {
  setting_error error;
#define SOTTO_DETAIL_ROW(name, type, initial, variable, rule)               \
  if (given.name.is_set && !(rule).accept(given.name.value, error.cause)) { \
    error.field = #name;                                                    \
    return error;                                                           \
  }
  SOTTO_DETAIL_SETTINGS(SOTTO_DETAIL_ROW)
#undef SOTTO_DETAIL_ROW
  return error;
}

// Does the same for add_sink, and returns the error in the terms of the sink's own struct.
SOTTO_DETAIL_COLD std::string accept_sink(const sink_options& options, setting_values& place) {
  place.format.set(options.format);
  place.spec.set(options.spec);
  const setting_error bad = accept_from_program(place);
  if (bad.field == "file" || bad.field == "format") return concat({bad.cause});
  if (!bad.cause.empty())
    return concat({bad.field.substr(bad.field.starts_with("file_") ? 5 : 0), ": ", bad.cause});
  if (options.exclusive && !has_entries(options.spec))
    return concat({"an exclusive sink needs a spec, which says what it claims"});
  if (options.exclusive && !spec(options.spec).conditions().empty())
    return concat(
        {"an exclusive sink's spec takes no condition, since it claims whole statements"});
  if (place.file_on_rotate.value && !is_dated(place.file.value))
    return concat({"on_rotate needs a dated path, such as app-%Y%m%d.log"});
  return {};
}

// A timeout of 0 still leaves a healthy output a moment to finish.
inline int exit_timeout_ms(const setting_values& values) noexcept {
  return values.exit_timeout.value < 50 ? 50 : static_cast<int>(values.exit_timeout.value);
}

// One application of the settings: the first, of the environment, or a call of configure().
struct settings_change {
  const setting_values& before;
  const setting_values& now;
  const setting_values& given;  // the rows that this call of configure() sets, changed or not
  bool is_first;

  // Whether any of these rows has a new value, as in alters(&setting_values::file).
  template <class... Values>
  SOTTO_DETAIL_COLD bool alters(setting<Values> setting_values::*... rows) const noexcept {
    return is_first || (((now.*rows).value != (before.*rows).value) || ...);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
