// Works out, from the specs in force, which outputs want a statement. Nothing here runs for each
// record: site_registry stores the answers where statements read them.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "../base/sort.hpp"
#include "../filter/slot.hpp"
#include "../render/conditions.hpp"
#include "selection.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A channel that belongs to another logger, with the route's bit for that logger's output.
struct owned_channel {
  std::string_view name;
  channel_owner* owner;
  route bit;
};

// The outputs that get what the main spec enables.
struct main_audience {
  route settings_outputs = to_console | to_file;
  // The settings name a file or a console. Those then get other loggers' records too, and a
  // channel's owner gets none.
  bool is_named = false;
  // False only if a console with a spec of its own is the sole output, so that the main spec has no
  // reader.
  bool exists = true;
  bool has_followers = false;  // a sink or a client may be taking what has `to_followers`
};

// Holds one selection for each spec, and every file that has logged. The routing's lock guards it.
class router {
 public:
  SOTTO_DETAIL_COLD router() { selections_.push_back(std::make_unique<selection>("", audience{})); }
  SOTTO_DETAIL_COLD ~router() = default;

  const known_files& files() const noexcept { return files_; }
  const spec& main_spec() const noexcept { return selections_[0]->parsed(); }

  // After a change of `is_named`, call ask_owners_again().
  main_audience main;

  // Holds the conditions of all the specs. Its owner sets the other members.
  condition_set conditions;

  // It changes whenever an output is added, or a spec is removed. Any thread may read it.
  const std::atomic<std::uint32_t>& generation() const noexcept { return generation_; }

  // Makes the filter of a new output, which passes only the routes that are worked out from now on.
  output_filter begin_generation(route bits, level limit) noexcept {
    return {bits, ++generation_, limit, &generation_};
  }

  // Puts a spec in force, in the place of any that has the same bit.
  SOTTO_DETAIL_COLD void put(std::unique_ptr<selection> next) {
    next->match_files(files_.by_number());
    for (const known_file* file : files_.by_number()) next->check_floor(*file);
    if (next->who.exclusive) ever_exclusive_ |= next->who.bit;
    next->since = generation_.load();
    if (const std::string error = collect_conditions(conditions, next->parsed(), next->who.bit);
        !error.empty()) {
      warn({error, "; such entries enable nothing for now"});
    }
    for (std::unique_ptr<selection>& each : selections_) {
      if (each->who.bit == next->who.bit) return each.swap(next);
    }
    selections_.push_back(std::move(next));
  }

  // Fills `all` with the conditions that there would be if `next` replaced the spec that has this
  // bit. If they are too many, it leaves out some of the new ones, and returns the error.
  SOTTO_DETAIL_COLD std::string collect_conditions(condition_set& all, const spec& next,
                                                   route bit) const {
    all.clear();
    for (const std::unique_ptr<selection>& each : selections_) {
      if (each->who.bit == bit) continue;
      for (const field_condition& old : each->parsed().conditions()) all.add(old);
    }
    std::string error;
    for (const field_condition& added : next.conditions()) {
      if (all.add(added) || !error.empty()) continue;
      append_all(error, {"there is no room for '", added.text, "': the process's specs have ",
                         condition_limit, " different conditions"});
    }
    return error;
  }

  // The main spec, whose bit is 0, always stays.
  SOTTO_DETAIL_COLD void remove(route bit) noexcept {
    for (auto each = selections_.begin() + 1; each != selections_.end(); ++each) {
      if ((*each)->who.bit != bit) continue;
      selections_.erase(each);
      collect_conditions(conditions, spec(), bit);
      ++generation_;
      return;
    }
  }

  SOTTO_DETAIL_COLD void add_owner(const owned_channel& channel) {
    owners_.push_back(channel);
    ask_owners_again();
  }

  SOTTO_DETAIL_COLD void ask_owners_again() {
    for (known_file* file : files_.by_number()) ask_owner(*file);
  }

  // Makes the file known. It stays so, with its rules kept current, for good.
  SOTTO_DETAIL_OUTLINE const known_file& learn(std::uint64_t hash, std::string_view name,
                                               std::string_view channel, level floor) {
    known_file* const known = files_.find(hash, name, channel);
    if (known && known->floor <= floor) return *known;
    known_file& file = known ? *known : files_.add(hash, name, channel);
    file.floor = floor;
    ask_owner(file);
    for (const std::unique_ptr<selection>& each : selections_) {
      each->match_files(files_.by_number());
      each->check_floor(file);
    }
    return file;
  }

  SOTTO_DETAIL_COLD route route_of(const known_file& file, int line, level severity,
                                   const met_conditions& met = {}) const {
    return combine(file, line, severity, file.defaults, met);
  }

  // Gives the bits of the conditions that would change the route that `route_if(met)` gives.
  template <class RouteIf>
  std::uint32_t conditions_that_matter(RouteIf route_if) const {
    if (conditions.empty()) return 0;
    const route plain = route_if({});
    if (route_if({&conditions, UINT32_MAX}) == plain) return 0;
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      const std::uint32_t bit = std::uint32_t{1} << i;
      if (route_if({&conditions, bit}) != plain) bits |= bit;
    }
    return bits;
  }

  // Routes a statement whose file is named at run time. If it brings `own` defaults, they replace
  // its channel's. Only so many such files are remembered, and none for a FATAL, which comes once.
  SOTTO_DETAIL_OUTLINE route route_of(const site& origin, const met_conditions& met = {},
                                      const channel_defaults* own = nullptr) {
    constexpr std::size_t file_limit = 1 << 14;
    constexpr std::size_t name_limit = 1024;
    const std::uint64_t hash = hash_of(origin.file, origin.channel);
    const known_file* file = files_.find(hash, origin.file, origin.channel);
    if (!file && origin.severity != level::fatal && files_.size() < file_limit &&
        origin.file.size() + origin.channel.size() <= name_limit) {
      file = &learn(hash, origin.file, origin.channel, level::all);
    }
    if (file) return combine(*file, origin.line, origin.severity, own ? *own : file->defaults, met);
    known_file uncached{concat({origin.file}), concat({origin.channel}), uncached_number};
    ask_owner(uncached);
    return combine(uncached, origin.line, origin.severity, own ? *own : uncached.defaults, met);
  }

  // Routes again a record that was under way while an output was added or removed. Sinks with a
  // spec of their own and clients are chosen anew. The rest is kept, since another logger may have
  // changed it, unless an exclusive sink had taken the record from the main spec's outputs.
  SOTTO_DETAIL_COLD route renew(route stale, const site& origin) {
    if (generation_of(stale) == 0) return stale;  // it was made by hand
    constexpr route chosen_anew = own_spec_bits | client_bits;
    route fresh = route_of(origin) & every_bit & ~to_recorder;
    route kept = stale & every_bit & ~chosen_anew;
    const bool was_claimed = !is_delivered(kept) && (stale & ever_exclusive_) != 0;
    // What a condition has added cannot be worked out again, and stays while its output does.
    for (const std::unique_ptr<selection>& each : selections_) {
      if (!each->parsed().conditions().empty() &&
          (each->since & generation_mask) <= generation_of(stale)) {
        (each->who.sees_claimed ? fresh : kept) |= stale & each->who.bit & chosen_anew;
      }
    }
    // A record that is claimed by now goes only to the sinks that claim it.
    for (const std::unique_ptr<selection>& each : selections_) {
      if (each->who.exclusive && (fresh & each->who.bit) != 0 && origin.severity != level::fatal)
        kept &= to_recorder;
    }
    return stamped(kept | (was_claimed ? fresh : fresh & chosen_anew));
  }

  // Gives a level that is no quieter than any that has a route in the file, if the main spec's
  // default there is `unless_covered`.
  SOTTO_DETAIL_COLD level loudest(const known_file& file, level unless_covered) const {
    bool claimed = false;
    for (const std::unique_ptr<selection>& each : selections_)
      claimed = claimed || (each->who.exclusive && each->rules_of(file).selects(0));
    level highest = level::fatal;
    for (const std::unique_ptr<selection>& each : selections_) {
      const audience& who = each->who;
      const file_rules& rules = each->rules_of(file);
      if (who.exclusive ? !rules.selects_any_line() : claimed && !who.sees_claimed) continue;
      if (who.bit == 0 && main_route(file.defaults) == 0) continue;
      const level fallback = who.bit == 0 ? unless_covered : level::info;
      highest = louder(highest, quieter(rules.loudest(fallback), who.limit));
    }
    return highest;
  }

  // Gives the loudest level that any spec asks for, in any file. No default of the main spec
  // counts.
  SOTTO_DETAIL_COLD level loudest_asked() const {
    level highest = selections_.size() > 1 ? level::info : level::fatal;
    for (const std::unique_ptr<selection>& each : selections_) {
      for (const spec_entry& entry : each->parsed().entries())
        highest = louder(highest, entry.threshold);
    }
    return highest;
  }

  // Says who decides which verbose statements are on in a file whose channel has an owner.
  SOTTO_DETAIL_COLD threshold_source source_of_threshold(const known_file& file) const {
    if (selections_[0]->rules_of(file).winner(0)) return threshold_source::specs;
    return loudest(file, level::fatal) > level::info ? threshold_source::both
                                                     : threshold_source::owner;
  }

  // Lists each file's thresholds, and the entries that have matched nothing.
  SOTTO_DETAIL_COLD std::string explain() const {
    array<const known_file*> sorted;
    for (const known_file* file : files_.by_number()) sorted.push_back(file);
    sort_by<is_named_before>(sorted);
    std::string text;
    for (const known_file* file : sorted) explain(text, *file);
    for (const std::unique_ptr<selection>& each : selections_) each->list_unmatched(text);
    return text;
  }

 private:
  // The number of a file that is not in the map, and whose rules are worked out at each use.
  static constexpr std::size_t uncached_number = SIZE_MAX;

  route stamped(route bits) const noexcept {
    return route{generation_.load()} << generation_shift | bits;
  }

  // Gives the outputs of a statement that the main spec enables. Beside another logger's output it
  // sets only the bits of outputs that exist, so a relay can tell when sotto has nothing to do.
  route main_route(const channel_defaults& defaults) const noexcept {
    if (defaults.output == 0) return main.exists ? to_followers | main.settings_outputs : 0;
    return defaults.output | (main.has_followers ? to_followers : 0) |
           (main.is_named ? main.settings_outputs : 0);
  }

  // Asks each spec. An exclusive sink that selects the statement claims it, which takes it from all
  // other outputs but the recorder and the clients, unless it is a FATAL.
  SOTTO_DETAIL_COLD route combine(const known_file& file, int line, level severity,
                                  const channel_defaults& defaults,
                                  const met_conditions& met) const {
    const auto is_met = [&met](const field_condition& each) { return met.includes(each); };
    const bool is_cached = file.number != uncached_number;
    route unless_claimed = 0;
    route in_any_case = 0;
    bool claimed = false;
    for (const std::unique_ptr<selection>& each : selections_) {
      const audience& who = each->who;
      file_rules worked_out;
      if (!is_cached) worked_out = each->parsed().rules_for(file.name, file.channel);
      const file_rules& rules = is_cached ? each->rules_of(file) : worked_out;
      if (who.exclusive && !rules.selects(line)) continue;
      claimed = claimed || who.exclusive;
      const bool is_main = who.bit == 0;
      const level threshold = rules.threshold(line, is_main ? defaults.threshold : level::info);
      if (severity > who.limit) continue;
      if (severity > threshold && !rules.adds(line, severity, is_met)) continue;
      (who.exclusive || who.sees_claimed ? in_any_case : unless_claimed) |=
          is_main ? main_route(defaults) : who.bit;
    }
    const route bits = in_any_case | (claimed && severity != level::fatal ? 0 : unless_claimed);
    return bits == 0 ? 0 : stamped(bits);
  }

  SOTTO_DETAIL_COLD void ask_owner(known_file& file) const {
    for (const owned_channel& each : owners_) {
      if (each.name != file.channel) continue;
      file.owner = each.owner;
      file.defaults = {each.owner->threshold(file.name), main.is_named ? 0 : each.bit};
    }
  }

  SOTTO_DETAIL_COLD void explain(std::string& text, const known_file& file) const {
    buffer name;  // It is escaped, since log_text takes any bytes for a file's name.
    append_escaped<escaping::one_line>(name, file.full_name());
    append_all(text, {name.view(), ": "});
    for (const std::unique_ptr<selection>& each : selections_) {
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
  std::vector<std::unique_ptr<selection>> selections_;  // the main spec's is the first
  array<owned_channel> owners_;
  std::atomic<std::uint32_t> generation_{1};
  route ever_exclusive_ = 0;  // the bits that an exclusive sink has had
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
