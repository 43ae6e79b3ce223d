// The one routing mechanism: from the specs in force to the outputs that want a statement.
#pragma once

#include <atomic>
#include <cstdlib>
#include <string>
#include <string_view>

#include "../filter/slot.hpp"
#include "selection.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether a statement is a relay's, and if so what its logger says of it.
enum class relayed { no, off, on };

// Not thread-safe.
class router {
 public:
  // Who gets what the main spec enables.
  struct main_audience {
    route settings_outputs = to_console | to_file;
    bool owners_write = true;  // a channel's owner gets its records in place of those outputs
    // Whether anything follows the main spec. Without outputs it counts all the same, unless a
    // console with a spec of its own has taken their place.
    bool exists = true;
    bool has_followers = false;  // a sink or a client may be taking what has `to_followers`
  };

  SOTTO_DETAIL_COLD router() { selections_.push_back(new selection({}, {})); }
  router(const router&) = delete;
  router& operator=(const router&) = delete;
  ~router() {
    for (const selection* each : selections_) delete each;
  }

  const known_files& files() const noexcept { return files_; }
  const spec& main_spec() const noexcept { return selections_[0]->parsed(); }
  main_audience main;

  // It changes whenever an output is added, or a spec is removed. Any thread may read it.
  const std::atomic<std::uint32_t>& generation() const noexcept { return generation_; }

  // For a new output: it passes only the routes that are worked out from now on.
  output_filter begin_generation(route bits, level limit) noexcept {
    return {bits, ++generation_, limit, &generation_};
  }

  // Takes `next` over, and puts it in the place of any that has its bit.
  SOTTO_DETAIL_COLD void put(selection* next) {
    next->match_files(files_.first(), files_.size());
    for (const known_file* file = files_.first(); file; file = file->next) next->check_floor(*file);
    if (next->who.exclusive) ever_exclusive_ |= next->who.bit;
    for (selection*& each : selections_) {
      if (each->who.bit == next->who.bit) return delete std::exchange(each, next);
    }
    selections_.push_back(next);
  }

  SOTTO_DETAIL_COLD void remove(route bit) noexcept {
    for (std::size_t i = selections_.size(); i-- > 1;) {
      if (selections_[i]->who.bit != bit) continue;
      delete selections_[i];
      selections_.erase(i);
      ++generation_;
    }
  }

  SOTTO_DETAIL_COLD void add_owner(const owned_channel& channel) {
    owners_.push_back(channel);
    ask_owners_again();
  }

  SOTTO_DETAIL_COLD void ask_owners_again() {
    for (known_file* file = files_.first(); file; file = file->next) ask_owner(*file);
  }

  // The file stays known, and its rules current, for good.
  SOTTO_DETAIL_OUTLINE const known_file& learn(std::uint64_t hash, std::string_view name,
                                               std::string_view channel, level floor) {
    known_file* const known = files_.find(hash, name, channel);
    if (known && known->floor <= floor) return *known;
    return resolve(known ? *known : files_.add(hash, name, channel), floor);
  }

  SOTTO_DETAIL_OUTLINE route route_of(const known_file& file, int line, level severity) const {
    return combine(file, true, line, severity);
  }

  // For a name that comes at run time. Only so many of those are remembered, and none for a FATAL,
  // which comes once.
  SOTTO_DETAIL_OUTLINE route route_of(const site& origin, relayed verdict = relayed::no) {
    constexpr std::size_t file_limit = 1 << 14;
    constexpr std::size_t name_limit = 1024;
    const std::uint64_t hash = hash_of(origin.file, origin.channel);
    const known_file* file = files_.find(hash, origin.file, origin.channel);
    if (!file && origin.severity != level::fatal && files_.size() < file_limit &&
        origin.file.size() + origin.channel.size() <= name_limit) {
      file = &learn(hash, origin.file, origin.channel, level::all);
    }
    return file ? combine(*file, true, origin.line, origin.severity, verdict)
                : route_of_stranger(origin, verdict);
  }

  // The route of a record that was under way while an output was added or removed. Sinks with a
  // spec of their own and clients are chosen anew. The rest is kept, since a dialect may have
  // changed it, unless an exclusive sink had taken the record from the main spec's outputs.
  SOTTO_DETAIL_COLD route renew(route stale, const site& origin) {
    if (generation_of(stale) == 0) return stale;  // it was made by hand
    constexpr route chosen_anew = own_spec_bits | client_bits;
    const route fresh = route_of(origin) & every_bit & ~to_recorder;
    const route kept = stale & every_bit & ~chosen_anew;
    const bool was_claimed = !is_delivered(kept) && (stale & ever_exclusive_) != 0;
    return route{generation_.load()} << generation_shift | kept |
           (was_claimed ? fresh : fresh & chosen_anew);
  }

  // No less than the loudest level that has a route anywhere in the file. With `beside_owner`, what
  // the channel's owner would allow is left out.
  SOTTO_DETAIL_COLD level loudest(const known_file& file, bool beside_owner = false) const {
    bool claimed = false;
    for (const selection* each : selections_)
      claimed = claimed || (each->who.exclusive && each->rules_of(file).selects(0));
    level highest = level::fatal;
    for (const selection* each : selections_) {
      const audience& who = each->who;
      const file_rules& rules = each->rules_of(file);
      if (who.exclusive ? !rules.selects_any_line() : claimed && !who.sees_claimed) continue;
      if (who.bit == 0 && !is_heard(file)) continue;
      const level fallback = who.bit != 0   ? level::info
                             : beside_owner ? level::fatal
                                            : file.fallback.value;
      highest = louder(highest, quieter(rules.loudest(fallback), who.limit));
    }
    return highest;
  }

  // In any file.
  level loudest() const { return louder(loudest_asked(), level::info); }

  // The same, without the main spec's default.
  SOTTO_DETAIL_COLD level loudest_asked() const {
    level highest = selections_.size() > 1 ? level::info : level::fatal;
    for (const selection* each : selections_) {
      for (const spec_entry& entry : each->parsed().entries())
        highest = louder(highest, entry.threshold);
    }
    return highest;
  }

  // The variable of the channel's owner, if the main spec leaves the file's threshold to it.
  const int* variable_of(const known_file& file) const noexcept {
    return selections_[0]->rules_of(file).winner(0) ? nullptr : file.fallback.variable;
  }

  SOTTO_DETAIL_COLD std::string explain() const {
    array<const known_file*> sorted;
    for (const known_file* file = files_.first(); file; file = file->next) sorted.push_back(file);
    if (!sorted.empty()) std::qsort(sorted.begin(), sorted.size(), sizeof(void*), compare_names);
    std::string text;
    for (const known_file* file : sorted) explain(text, *file);
    for (const selection* each : selections_) each->list_unmatched(text);
    return text;
  }

 private:
  bool is_heard(const known_file& file) const noexcept {
    return main.exists || (file.owner_bit != 0 && main.owners_write);
  }

  SOTTO_DETAIL_COLD route combine(const known_file& file, bool is_known, int line, level severity,
                                  relayed verdict = relayed::no) const {
    const level fallback = verdict == relayed::no   ? file.fallback.value
                           : verdict == relayed::on ? level::all
                                                    : level::fatal;
    route ordinary = 0;
    route unaffected = 0;  // by a claim
    bool claimed = false;
    for (const selection* each : selections_) {
      const audience& who = each->who;
      file_rules worked_out;
      if (!is_known) worked_out = each->parsed().rules_for(file.name, file.channel);
      const file_rules& rules = is_known ? each->rules_of(file) : worked_out;
      if (who.exclusive && !rules.selects(line)) continue;
      claimed = claimed || who.exclusive;
      const level threshold = rules.threshold(line, who.bit == 0 ? fallback : level::info);
      if (severity > quieter(threshold, who.limit)) continue;
      if (who.bit != 0) {
        (who.exclusive || who.sees_claimed ? unaffected : ordinary) |= who.bit;
      } else if (verdict != relayed::no) {
        // It names no output that is not there, so that a relay can tell when it has the only ones.
        ordinary |= to_relay | (main.has_followers ? to_followers : 0) |
                    (main.owners_write ? 0 : main.settings_outputs);
      } else if (is_heard(file)) {
        const bool to_owner = file.owner_bit != 0 && main.owners_write;
        ordinary |= to_followers | (to_owner ? file.owner_bit : main.settings_outputs);
      }
    }
    const route bits = unaffected | (claimed && severity != level::fatal ? 0 : ordinary);
    return bits == 0 ? 0 : route{generation_.load()} << generation_shift | bits;
  }

  SOTTO_DETAIL_COLD route route_of_stranger(const site& origin, relayed verdict) const {
    known_file file{concat({origin.file}), concat({origin.channel})};
    ask_owner(file);
    return combine(file, false, origin.line, origin.severity, verdict);
  }

  SOTTO_DETAIL_COLD const known_file& resolve(known_file& file, level floor) {
    file.floor = floor;
    ask_owner(file);
    for (selection* each : selections_) {
      each->match_files(files_.first(), files_.size());
      each->check_floor(file);
    }
    return file;
  }

  SOTTO_DETAIL_COLD void ask_owner(known_file& file) const {
    for (const owned_channel& each : owners_) {
      if (each.name != file.channel) continue;
      file.owner_bit = each.bit;
      file.fallback = each.owner->threshold(file.name);
    }
  }

  static int compare_names(const void* left, const void* right) noexcept {
    const known_file& a = **static_cast<const known_file* const*>(left);
    const known_file& b = **static_cast<const known_file* const*>(right);
    const int order = a.name.compare(b.name);
    return order != 0 ? order : a.channel.compare(b.channel);
  }

  SOTTO_DETAIL_COLD void explain(std::string& text, const known_file& file) const {
    buffer name;  // log_text takes any bytes
    append_escaped<escaping::one_line>(name, file.full_name());
    append_all(text, {name.view(), ": "});
    for (const selection* each : selections_) {
      const audience& who = each->who;
      if (who.exclusive && !each->rules_of(file).selects_any_line()) continue;
      if (who.bit != 0)
        append_all(text, {"; ", who.bit == to_recorder ? "recorded" : who.name, ": "});
      each->describe(text, file);
    }
    if (file.floor != level::all) append_all(text, {"; floor: ", threshold_text(file.floor)});
    append_all(text, {"\n"});
  }

  known_files files_;
  array<selection*> selections_;  // the main spec's is the first
  array<owned_channel> owners_;
  std::atomic<std::uint32_t> generation_{1};
  route ever_exclusive_ = 0;  // the bits that an exclusive sink has had
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
