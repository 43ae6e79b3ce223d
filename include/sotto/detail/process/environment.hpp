// Reading the SOTTO_ variables into a set of values. Each variable that cannot be used as it is
// gives one warning, which says what to write.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "../output/warning.hpp"
#include "../platform/process.hpp"
#include "../settings/settings.hpp"
#include "../settings/variable_names.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Fills the values from the environment, once. It is used by one thread, and has no lock.
class SOTTO_DETAIL_LOCAL environment_reader {
 public:
  explicit environment_reader(setting_values& found) noexcept : found_(found) {}

  SOTTO_DETAIL_COLD void read_all() {
    for (const char* const* entry = environment_entries(); entry && *entry; ++entry)
      review_name(std::string_view(*entry).substr(0, std::string_view(*entry).find('=')));
    for (const setting_name& each : setting_names) read(each.variable, each.variable);

    // The other limit alone might delete what the refused one was meant to keep. These zeros
    // override the program's limits too.
    if (keeps_all_files_) {
      found_.file_count.set(0);
      found_.file_age.set(0);
    }
    if (file_stream_ != console_target::automatic) found_.console.set(file_stream_);
  }

 private:
  // Deals with a name that is not a variable of sotto's, but looks like one.
  SOTTO_DETAIL_COLD void review_name(std::string_view typed) {
    if (!same_word(typed.substr(0, variable_prefix.size()), variable_prefix)) return;
    const std::string name = concat({typed});
    const std::string_view ending = typed.substr(variable_prefix.size());
    const char* const meant = variable_meant_by(ending);
    if ((meant && typed == meant) || trim(environment_value(name.c_str())).empty()) return;
    if (meant && trim(environment_value(meant)).empty()) {
      warn({name, " is taken as ", meant, "; write that instead"});
      read(meant, name.c_str());
    } else if (meant) {
      warn({name, " is ignored, because ", meant, " is set"});
    } else if (const char* const like = variable_like(ending)) {
      warn({name, " is not a setting; did you mean ", like, "?"});
    }
  }

  // Sets the row of the variable `wanted` from the variable `source`.
  SOTTO_DETAIL_COLD void read(std::string_view wanted, const char* source) {
    const std::string_view text = trim(environment_value(source));
    if (text.empty()) return;
    std::string cause;
    bool is_refused = false;
#define SOTTO_DETAIL_ROW(field, type, initial, variable, rule) \
  if (wanted == std::string_view(variable))                    \
    is_refused = !read_value(rule, source, text, found_.field, cause);
    SOTTO_DETAIL_SETTINGS(SOTTO_DETAIL_ROW)
#undef SOTTO_DETAIL_ROW

    if (wanted == "SOTTO_FILE")
      file_stream_ = log_path_rule::stream_named(basic_rule::unwrap(text));
    if (is_refused && is_one_of("default|auto|unset", basic_rule::unwrap(text))) return;
    if (is_refused && (wanted == "SOTTO_FILE_COUNT" || wanted == "SOTTO_FILE_AGE")) {
      keeps_all_files_ = true;
      append_all(cause, {"; no file will be deleted"});
    } else if (is_refused && wanted == "SOTTO_FILE_PERMISSIONS") {
      found_.file_permissions.set(0600);
      append_all(cause, {"; files get 0600"});
    }
    if (!cause.empty()) warn({source, ": ", cause});
  }

  // Returns false if the rule refuses the text. The row is then left unset, as it is for "".
  template <class Rule, class Value>
  SOTTO_DETAIL_COLD static bool read_value(const Rule& rule, const char* source,
                                           std::string_view text, setting<Value>& row,
                                           std::string& cause) {
    text = rule.unwrap(text);
    if (text.empty()) return true;
    Value value{};
    if (!rule.read(text, value, cause)) return false;
    if constexpr (std::is_base_of_v<spec_rule, Rule>) {
      if (!keep_good_entries(source, value)) return true;
    } else if (!rule.accept(value, cause)) {
      return false;
    }
    row.set(value);
    return true;
  }

  // Warns of each bad entry of a spec. Returns false if only bad or empty entries were given.
  SOTTO_DETAIL_COLD static bool keep_good_entries(const char* source, const std::string& text) {
    const spec parsed(text);
    for (std::size_t i = 0; i < parsed.error_count(); ++i) warn({source, ": ", parsed.error(i)});
    return text.empty() || !parsed.entries().empty();
  }

  setting_values& found_;
  bool keeps_all_files_ = false;
  console_target file_stream_ = console_target::automatic;  // if SOTTO_FILE names a stream
};

SOTTO_DETAIL_COLD void read_environment(setting_values& found) {
  environment_reader(found).read_all();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
