// A series is the files of one folder whose names differ only in a date and a number. This file
// names, lists and prunes them, for sotto's own logs, for glog's, and for `sotto dump --follow`.
//
//   file_series("logs/app.log.", "%n", "")            app.log.1   app.log.2
//   file_series("logs/app-", "%Y%m%d%N", ".log")      app-20261226.log   app-20261226.1.log
#pragma once

#include <cerrno>
#include <compare>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../base/sort.hpp"
#include "../filter/path.hpp"
#include "../platform/clock.hpp"
#include "../platform/folder.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// What a name says of its file. A part that the name lacks is 0.
struct file_position {
  std::uint64_t date = 0;  // the decimal digits YYYYmmddHHMMSS
  std::uint64_t number = 0;

  bool operator==(const file_position&) const = default;

  // Clang 14 would give -Wzero-as-null-pointer-constant for a defaulted one.
  auto operator<=>(const file_position& other) const noexcept {
    return date != other.date ? date <=> other.date : number <=> other.number;
  }
};

struct series_file {
  file_position position;
  std::uint8_t suffix = 0;  // an index into file_series::suffixes

  bool is_archive() const noexcept { return suffix != 0; }
};

// A statement lists and tidies a series itself only up to these sizes, which take it a millisecond
// or two. A larger one is left to a thread, and a program with few files never has that thread.
inline constexpr std::size_t quick_file_limit = 128;
inline constexpr std::size_t quick_name_limit = 1024;  // in the folder, of any series or none

// A quick listing gives up at either of those limits.
enum class effort { quick, whole };

struct series_listing {
  array<series_file> files;  // the highest position first, and an archive before its original
  int error = 0;             // why the list is empty: E2BIG if a quick listing has given up
};

// The limits on a log's finished files. A limit of 0 is none, so by default every file stays.
struct retention {
  std::size_t count = 0;
  std::int64_t age = 0;  // in seconds

  bool has_limit() const noexcept { return count != 0 || age != 0; }

  // A file that was last written before this second has expired.
  std::int64_t expiry() const noexcept {
    return age != 0 ? wall_time() / ns_per_second - age : INT64_MIN;
  }
};

// An immutable description of the names. It holds no lock, so a caller that may race with other
// processes takes one itself.
class file_series {
 public:
  enum class archives { ignored, included };
  enum class owner { anyone, this_user };

  // What compressors add to a name. The first stands for a file that is not compressed.
  static constexpr std::string_view suffixes[] = {"",     ".gz",  ".zst", ".zstd", ".xz",
                                                  ".bz2", ".lz4", ".lz",  ".lzma", ".lzo",
                                                  ".br",  ".sz",  ".zip", ".7z",   ".Z"};

  // A path is `start`, then `fields`, then `end`. Only `fields` is a pattern: it may hold %Y, %m,
  // %d, %H, %M and %S, then %n for the number or %N for a dot and the number unless that is 0.
  SOTTO_DETAIL_COLD file_series(std::string_view start, std::string_view fields,
                                std::string_view end, archives kind = archives::ignored)
      : start_(start), fields_(fields), end_(end), has_archives_(kind == archives::included) {}

  // It ends with a separator and a dot, so that it is never empty.
  SOTTO_DETAIL_COLD std::string folder() const {
    return concat({start_.substr(0, start_.size() - base_name(start_).size()), "."});
  }

  // The date that a file of this series has if it is made at `time`.
  SOTTO_DETAIL_COLD std::uint64_t date_of(const std::tm& time) const noexcept {
    const int values[] = {time.tm_year + 1900, time.tm_mon + 1, time.tm_mday,
                          time.tm_hour,        time.tm_min,     time.tm_sec};
    const int* value = values;
    std::uint64_t date = 0;
    for (const date_part& part : date_parts) {
      const char field[] = {'%', part.letter, '\0'};
      if (fields_.find(field) != std::string::npos)
        date += part.unit * static_cast<std::uint64_t>(*value);
      ++value;
    }
    return date;
  }

  SOTTO_DETAIL_COLD std::string path_of(const series_file& file) const {
    const auto [date, number] = file.position;
    std::string path = concat({start_});
    for (const char* at = fields_.c_str(); *at != '\0'; ++at) {
      if (*at != '%') {
        append_all(path, {std::string_view(at, 1)});
      } else if (const date_part* const part = part_for(*++at)) {
        // A leading 1 pads the value with zeros.
        append_all(path, {concat({part->limit() + part->value_in(date)}).c_str() + 1});
      } else if (*at == 'n' || number != 0) {
        append_all(path, {*at == 'N' ? "." : "", number});
      }
    }
    append_all(path, {end_, suffixes[file.suffix]});
    return path;
  }

  // The inverse of path_of(), for a name without its folder. It accepts no other spelling.
  SOTTO_DETAIL_COLD std::optional<series_file> parse(std::string_view name) const noexcept {
    const std::string_view start = base_name(start_);
    if (!name.starts_with(start)) return std::nullopt;
    name.remove_prefix(start.size());
    for (std::size_t index = 0; index < (has_archives_ ? std::size(suffixes) : 1); ++index) {
      if (!name.ends_with(suffixes[index])) continue;
      const std::string_view plain = name.substr(0, name.size() - suffixes[index].size());
      if (!plain.ends_with(end_)) continue;
      if (const auto position = parse_fields(plain.substr(0, plain.size() - end_.size())))
        return series_file{*position, static_cast<std::uint8_t>(index)};
    }
    return std::nullopt;
  }

  SOTTO_DETAIL_COLD series_listing list(effort how = effort::whole) const {
    folder_listing names(folder());
    series_listing found{{}, names.error()};
    for (std::size_t seen = 1; names.next(); ++seen) {
      if (const auto file = parse(names.name())) found.files.push_back(*file);
      if (how == effort::quick &&
          (seen > quick_name_limit || found.files.size() > quick_file_limit))
        return {{}, E2BIG};
    }
    sort_by<is_higher>(found.files);
    return found;
  }

  // A listing may miss a file that appears during it, and still have a later one. Where files are
  // made in the order of their positions, this one has no such gap after `known`.
  SOTTO_DETAIL_COLD series_listing list_without_gaps(file_position known,
                                                     effort how = effort::whole) const {
    series_listing found = list(how);
    if (found.files.empty() || found.files[0].position <= known) return found;
    // A second listing has every file up to the newest of the first.
    const file_position newest = found.files[0].position;
    found = list();
    std::size_t later = 0;
    while (later < found.files.size() && found.files[later].position > newest) ++later;
    found.files.erase(0, later);
    return found;
  }

  // Deletes those of `newest_first` that come after the first `count`, unless that is 0, and those
  // that were last written before the second `expiry`. An archive and its original count as one.
  // Only regular files are counted or deleted. Returns 0, or the errno value of a failure.
  SOTTO_DETAIL_COLD int prune(const array<series_file>& newest_first, std::size_t count,
                              std::int64_t expiry, owner whose = owner::anyone) const {
    array<series_file> unwanted;
    std::size_t rank = 0;
    file_position previous;
    for (const series_file& each : newest_first) {
      const auto status = link_status_of(path_of(each));
      if (!status || !status->regular || (whose == owner::this_user && !status->owned)) continue;
      if (std::exchange(previous, each.position) != each.position || rank == 0) ++rank;
      if ((count != 0 && rank > count) || status->modified < expiry) unwanted.push_back(each);
    }
    // The oldest goes first, so that a process which is killed here leaves no gap.
    int failure = 0;
    for (; !unwanted.empty(); unwanted.pop_back()) {
      const int error = remove_file(path_of(unwanted.back()));
      if (error != 0 && error != ENOENT) failure = error;
    }
    return failure;
  }

 private:
  struct date_part {
    char letter;
    std::size_t digits;
    std::uint64_t unit;  // its place in file_position::date
    std::uint64_t lowest;
    std::uint64_t highest;

    std::uint64_t limit() const noexcept { return digits == 4 ? 10'000 : 100; }
    std::uint64_t value_in(std::uint64_t date) const noexcept { return date / unit % limit(); }
  };

  static constexpr date_part date_parts[] = {
      {'Y', 4, 10'000'000'000, 1, 9999}, {'m', 2, 100'000'000, 1, 12}, {'d', 2, 1'000'000, 1, 31},
      {'H', 2, 10'000, 0, 23},           {'M', 2, 100, 0, 59},         {'S', 2, 1, 0, 60}};

  static const date_part* part_for(char letter) noexcept {
    for (const date_part& part : date_parts) {
      if (part.letter == letter) return &part;
    }
    return nullptr;
  }

  // It is kept out of line, so that sorting compiles no copies of it.
  SOTTO_DETAIL_OUTLINE static bool is_higher(const series_file& a, const series_file& b) noexcept {
    return a.position != b.position ? a.position > b.position : a.suffix > b.suffix;
  }

  SOTTO_DETAIL_COLD std::optional<file_position> parse_fields(
      std::string_view text) const noexcept {
    file_position found;
    unsigned seen = 0;  // a bit for each of date_parts, since one may come twice
    for (const char* at = fields_.c_str(); *at != '\0'; ++at) {
      if (*at != '%') {
        if (!text.starts_with(*at)) return std::nullopt;
        text.remove_prefix(1);
      } else if (const date_part* const part = part_for(*++at)) {
        const auto value = parse_number(text.substr(0, part->digits), part->highest);
        if (!value || *value < part->lowest || text.size() < part->digits) return std::nullopt;
        const unsigned bit = 1U << (part - date_parts);
        if ((std::exchange(seen, seen | bit) & bit) == 0) found.date += *value * part->unit;
        if (part->value_in(found.date) != *value) return std::nullopt;
        text.remove_prefix(part->digits);
      } else if (*at == 'n' || text.starts_with('.')) {
        text.remove_prefix(*at == 'N' ? 1 : 0);
        found.number = parse_number(text, INT64_MAX - 1).value_or(0);
        if (found.number == 0 || text.starts_with('0')) return std::nullopt;
        text = {};
      }
    }
    return text.empty() ? std::optional(found) : std::nullopt;
  }

  std::string start_;
  std::string fields_;
  std::string end_;
  bool has_archives_;
};

// The mode of a new file that follows `finished`, which may have been made read-only since.
inline int inherited_mode(const file_status& finished) noexcept {
  return finished.permissions | 0200;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
