// A spec that is parsed at run time and indexed, and the part of it that applies to one file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../base/concat.hpp"
#include "spec_entry.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The entries of a spec that match one file and channel. It points into the spec, and so must not
// outlive it. It has no lock; once it is filled, any thread may read it.
class file_rules {
 public:
  void add(const spec_entry& entry) {
    if (!entry.rank.has_line && !entry.has_condition()) {
      if (beats(entry, file_entry_)) file_entry_ = &entry;
      return;
    }
    array<const spec_entry*>& list = entry.has_condition() ? conditional_entries_ : line_entries_;
    const spec_entry** place = &list.push_back(&entry);
    for (; place != list.begin() && place[-1] > &entry; --place) std::swap(place[-1], *place);
  }

  // Returns the entry that decides for a line, or null if none covers it. Line 0 asks for the entry
  // of the file as a whole. Entries with a condition never decide.
  SOTTO_DETAIL_OUTLINE const spec_entry* winner(int line) const noexcept {
    const spec_entry* best = file_entry_;
    for (const spec_entry* entry : line_entries_) {
      if (entry->covers_line(line) && beats(*entry, best)) best = entry;
    }
    return best;
  }

  level threshold(int line, level unless_covered = level::info) const noexcept {
    const spec_entry* entry = winner(line);
    return entry ? entry->threshold : unless_covered;
  }

  // Whether an entry with a condition enables the statement, given `is_met(condition)`.
  template <class IsMet>
  bool adds(int line, level severity, IsMet is_met) const {
    for (const spec_entry* entry : conditional_entries_) {
      if (severity <= entry->threshold && entry->covers_line(line) && is_met(entry->condition))
        return true;
    }
    return false;
  }

  // The highest threshold of any line, under any condition.
  SOTTO_DETAIL_OUTLINE level loudest(level unless_covered = level::info) const noexcept {
    level highest = threshold(0, unless_covered);
    for (const spec_entry* entry : line_entries_) highest = louder(highest, entry->threshold);
    for (const spec_entry* entry : conditional_entries_)
      highest = louder(highest, entry->threshold);
    return highest;
  }

  // Whether an entry with a path or a channel covers the line.
  SOTTO_DETAIL_OUTLINE bool selects(int line) const noexcept {
    bool found = file_entry_ && file_entry_->is_selective();
    for (const spec_entry* entry : line_entries_)
      found = found || (entry->covers_line(line) && entry->is_selective());
    return found;
  }

  bool selects_any_line() const noexcept {
    bool found = selects(0);
    for (const spec_entry* entry : line_entries_) found = found || entry->is_selective();
    return found;
  }

  bool empty() const noexcept {
    return !file_entry_ && line_entries_.empty() && conditional_entries_.empty();
  }

  // They are in the order in which the spec lists them.
  const array<const spec_entry*>& line_entries() const noexcept { return line_entries_; }
  const array<const spec_entry*>& conditional_entries() const noexcept {
    return conditional_entries_;
  }

 private:
  // A tie goes to the later entry.
  SOTTO_DETAIL_OUTLINE static bool beats(const spec_entry& entry, const spec_entry* best) noexcept {
    return !best ||
           (&entry > best ? !entry.rank.is_below(best->rank) : best->rank.is_below(entry.rank));
  }

  const spec_entry* file_entry_ = nullptr;
  array<const spec_entry*> line_entries_;
  array<const spec_entry*> conditional_entries_;
};

// It owns a copy of its text and never changes, so threads may share it without a lock. Its index
// finds the entries for a file without trying them all.
class spec {
 public:
  static constexpr std::size_t size_limit = std::size_t{64} << 10;

  spec() = default;

  // It never fails. The good entries apply, and error() describes the bad ones.
  SOTTO_DETAIL_COLD explicit spec(std::string_view text) : is_too_long_(text.size() > size_limit) {
    if (is_too_long_) return;
    text_.append(text);
    for_each_entry(text_.view(), [this](spec_entry entry) {
      if (entry.error.empty() && entry.has_condition() && !count(entry.condition))
        entry.error = "a process can have only 32 different conditions";
      (entry.error.empty() ? entries_ : bad_entries_).push_back(entry);
    });
    make_index();
  }

  const array<spec_entry>& entries() const noexcept { return entries_; }
  const array<field_condition>& conditions() const noexcept { return conditions_; }  // each once

  std::size_t error_count() const noexcept { return is_too_long_ ? 1 : bad_entries_.size(); }

  // Names a bad entry and the cause. It is empty if `index` is error_count() or more.
  SOTTO_DETAIL_COLD std::string error(std::size_t index = 0) const {
    if (index >= error_count()) return {};
    if (is_too_long_) return concat({"the spec is longer than 64 KiB"});
    return concat({"bad entry '", bad_entries_[index].text, "': ", bad_entries_[index].error});
  }

  // Returns the text as it was given, or only its good entries if it has bad ones.
  SOTTO_DETAIL_COLD std::string text() const {
    if (bad_entries_.empty()) return concat({text_.view()});
    std::string good;
    for (const spec_entry& entry : entries_)
      append_all(good, {good.empty() ? "" : ",", entry.text});
    return good;
  }

  // Calls `visit(entry, exactly)`, in no fixed order, for each entry that covers the file in some
  // letter case.
  template <class Visit>
  void for_each_candidate(std::string_view file, std::string_view channel, Visit visit) const {
    if (entries_.empty()) return;
    const std::uint64_t name = key_of_path(file);
    const std::uint64_t stem = key_of_path(without_extension(file));
    const std::uint64_t keys[] = {no_key, name, stem, key_of_channel(channel)};
    for (std::size_t i = 0; i < 4; ++i) {
      if (i != 0 && (keys[i] == no_key || (i == 2 && stem == name))) continue;
      for (const link* each = buckets_[keys[i] % buckets_.size()]; each; each = each->next) {
        if (each->key == keys[i] && covers(*each->entry, file, channel, letter_case::ignored))
          visit(*each->entry, covers(*each->entry, file, channel, letter_case::exact));
      }
    }
  }

  // Calls `visit(entry)`, perhaps more than once, for each entry whose path might be the name of
  // the channel or of one of the file's folders.
  template <class Visit>
  void for_each_namesake(std::string_view file, std::string_view channel, Visit visit) const {
    const auto look_up = [&](std::uint64_t key) {
      for (const link* each = buckets_[key % buckets_.size()]; each; each = each->next) {
        if (each->key == key) visit(*each->entry);
      }
    };
    if (entries_.empty()) return;
    look_up(no_key);
    for (std::size_t end = 1; end <= channel.size(); ++end) {
      if (end == channel.size() || channel[end] == '.')
        look_up(key_of_path(channel.substr(0, end)));
    }
    for (std::size_t end = 1; end < file.size(); ++end) {
      if (file[end] == '/' || file[end] == '\\') look_up(key_of_path(file.substr(0, end)));
    }
  }

  SOTTO_DETAIL_COLD file_rules rules_for(std::string_view file, std::string_view channel) const {
    file_rules rules;
    for_each_candidate(file, channel, [&](const spec_entry& entry, bool exactly) {
      if (exactly) rules.add(entry);
    });
    return rules;
  }

 private:
  // Entries are looked up by the last component of their path, or else by their channel. Those
  // with a wildcard there have no key, and are tried on every file.
  static constexpr std::uint64_t no_key = 0;

  // An entry in the chain of one bucket.
  struct link {
    std::uint64_t key;
    const spec_entry* entry;
    const link* next;
  };

  // This is out of line, so that the matcher is compiled once and not for each caller.
  SOTTO_DETAIL_OUTLINE static bool covers(const spec_entry& entry, std::string_view file,
                                          std::string_view channel, letter_case letters) noexcept {
    return entry.covers(file, channel, letters);
  }

  // The key of a path is odd and that of a channel is even, so the two never meet.
  SOTTO_DETAIL_OUTLINE static std::uint64_t key_of_path(std::string_view path) noexcept {
    std::uint64_t hash = empty_hash;
    const std::string_view last_component = reversed_path(path).component();
    for (const char c : last_component) {
      if (c == '*' || c == '?') return no_key;
      hash = hash_with(hash, to_lower(c));
    }
    return path.empty() ? no_key : hash | 1;
  }

  SOTTO_DETAIL_OUTLINE static std::uint64_t key_of_channel(std::string_view channel) noexcept {
    std::uint64_t hash = empty_hash;
    for (const char c : channel) {
      if (c == '*') return no_key;
      hash = hash_with(hash, to_lower(c));
    }
    return channel.empty() ? no_key : hash << 1;
  }

  // Returns false if the condition is one too many.
  SOTTO_DETAIL_COLD bool count(const field_condition& added) {
    static_assert(condition_limit == 32);
    for (const field_condition& each : conditions_) {
      if (each.key == added.key && each.value == added.value) return true;
    }
    if (conditions_.size() == condition_limit) return false;
    conditions_.push_back(added);
    return true;
  }

  SOTTO_DETAIL_COLD void make_index() {
    while (buckets_.size() <= 2 * entries_.size()) buckets_.push_back(nullptr);
    links_.reserve(entries_.size());
    for (const spec_entry& entry : entries_) {
      std::uint64_t key = key_of_path(entry.path);
      if (key == no_key) key = key_of_channel(entry.channel);
      const link*& first = buckets_[key % buckets_.size()];
      first = &links_.push_back({key, &entry, first});
    }
  }

  // These point into each other, and their contents stay in place when the spec is moved.
  buffer text_;
  array<spec_entry> entries_;
  array<spec_entry> bad_entries_;
  array<field_condition> conditions_;
  array<link> links_;
  array<const link*> buckets_;
  bool is_too_long_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
