// Holds one spec that is in force, and what it means for each known file.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../filter/advice.hpp"
#include "../filter/spec.hpp"
#include "../output/warning.hpp"
#include "known_files.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_COLD std::string threshold_text(level threshold) {
  if (threshold > level::info) return concat({static_cast<int>(threshold)});
  return concat({threshold == level::fatal ? "off" : level_name(threshold)});
}

// Describes the output that gets what a spec enables. The default stands for the main spec.
struct audience {
  const char* name = "";  // explain() prints it
  route bit = 0;          // for the main spec, the router chooses the bits
  level limit = level::all;
  bool exclusive = false;     // it claims the statements that its paths and channels select
  bool sees_claimed = false;  // it gets those that another has claimed
};

// Each file is matched against the spec once, so routing a statement is only a look-up. A selection
// belongs to the thread that made it until router::put, and the routing's lock guards it after
// that.
class selection {
 public:
  SOTTO_DETAIL_COLD selection(std::string_view text, const audience& wanted_by)
      : who(wanted_by), spec_(text) {
    while (seen_.size() < spec_.entries().size()) seen_.push_back(sighting::none);
  }
  SOTTO_DETAIL_COLD ~selection() = default;

  audience who;
  std::uint32_t since = 0;  // the router's generation when it was put in force

  const spec& parsed() const noexcept { return spec_; }
  const file_rules& rules_of(const known_file& file) const noexcept { return files_[file.number]; }

  // Works out the rules of those of `known`, which is in order of number, that it has not yet seen.
  SOTTO_DETAIL_COLD void match_files(const array<known_file*>& known) {
    const std::size_t first_new = files_.size();
    for (std::size_t i = first_new; i < known.size(); ++i) match(*known[i], files_.emplace_back());
    // Advice comes afterwards, since an entry may match any of those files.
    while (first_unseen_ < seen_.size() && seen_[first_unseen_] != sighting::none) ++first_unseen_;
    if (is_client() || first_unseen_ == seen_.size()) return;
    for (std::size_t i = first_new; i < known.size(); ++i) advise(*known[i]);
  }

  // Tells the user, once, that the spec asks for statements that were compiled out.
  SOTTO_DETAIL_COLD void check_floor(const known_file& file) {
    const file_rules& rules = rules_of(file);
    if (floor_noticed_ || is_client() || rules.empty() || rules.loudest() <= file.floor) return;
    floor_noticed_ = true;
    warn({"the spec asks for ", threshold_text(rules.loudest()), " in ", file.name,
          ", but it was compiled with the floor ", threshold_text(file.floor), " (SOTTO_FLOOR)"});
  }

  // Appends the file's thresholds and their causes, as in "2 (net/*=2), and by line: conn.cc:12=9".
  SOTTO_DETAIL_COLD void describe(std::string& text, const known_file& file) const {
    const file_rules& rules = rules_of(file);
    const bool has_owner = is_main() && file.owner != nullptr;
    const spec_entry* entry = rules.winner(0);
    const std::string_view source = has_owner ? "the channel's own settings" : "the default";
    append_all(
        text,
        {threshold_text(rules.threshold(0, has_owner ? file.defaults.threshold : level::info)),
         " (", entry ? entry->text : source, ")"});
    const char* separator = ", and by line: ";
    for (const spec_entry* line : rules.line_entries())
      append_all(text, {std::exchange(separator, ", "), line->text});
    separator = ", and by condition: ";
    for (const spec_entry* added : rules.conditional_entries())
      append_all(text, {std::exchange(separator, ", "), added->text});
  }

  SOTTO_DETAIL_COLD void list_unmatched(std::string& text) const {
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      if (seen_[i] == sighting::matched) continue;
      append_all(text, {"matched nothing", is_main() ? "" : " in the ", who.name,
                        is_main() ? "" : "'s spec", ": ", spec_.entries()[i].text, "\n"});
    }
  }

 private:
  enum class sighting : char { none, warned_of, matched };

  bool is_main() const noexcept { return *who.name == '\0'; }
  // The mistakes in a client's spec are reported in its own terminal, and not by this process.
  bool is_client() const noexcept { return (who.bit & client_bits) != 0; }

  sighting& sighting_of(const spec_entry& entry) noexcept {
    return seen_[static_cast<std::size_t>(&entry - spec_.entries().begin())];
  }

  // Warns, once for each entry that has matched nothing, if this file shows what it was meant for.
  SOTTO_DETAIL_COLD void advise(const known_file& file) {
    const auto review = [&](const spec_entry& entry) {
      if (sighting_of(entry) != sighting::none) return;
      const std::string advice = advice_on(entry, file.name, file.channel);
      if (advice.empty()) return;
      sighting_of(entry) = sighting::warned_of;
      warn(advice);
    };
    spec_.for_each_namesake(file.name, file.channel, review);
    if (file.number != 0) return;
    for (const spec_entry& entry : spec_.entries()) {
      if (is_word_for_everything(entry.path)) review(entry);
    }
  }

  SOTTO_DETAIL_COLD void match(const known_file& file, file_rules& rules) {
    spec_.for_each_candidate(file.name, file.channel, [&](const spec_entry& entry, bool exactly) {
      sighting& seen = sighting_of(entry);
      if (exactly) {
        rules.add(entry);
        seen = sighting::matched;
      } else if (seen == sighting::none && !is_client()) {
        seen = sighting::warned_of;
        warn({"the entry '", entry.text, "' does not match ", file.full_name(),
              ", because letter case counts in paths and channels"});
      }
    });
  }

  spec spec_;
  std::vector<file_rules> files_;  // by number
  array<sighting> seen_;           // says for each entry whether a file has matched it
  std::size_t first_unseen_ = 0;   // no entry before this one needs advice
  bool floor_noticed_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
