// The files of a log whose name holds a date, such as app-%Y%m%d.log:
//
//   app-20261225.log.gz   app-20261226.log   app-20261226.1.log   app-20261226.2.log
//
// None is ever renamed, and the last is live. The folder is all that processes and runs share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../filter/path.hpp"
#include "../platform/folder.hpp"
#include "../render/calendar.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline bool is_dated(std::string_view path) noexcept {
  return base_name(path).find("%Y") != std::string_view::npos;
}

// Whether the names of a dated path would follow one another in time.
SOTTO_DETAIL_COLD bool has_whole_date(std::string_view path) noexcept {
  constexpr std::string_view letters = "YmdHp";
  const std::string_view name = base_name(path);
  unsigned found = 0;
  for (std::size_t at = 0; (at = name.find('%', at) + 1) != 0;) {
    const std::size_t letter = at < name.size() ? letters.find(name[at]) : letters.size();
    if (letter >= letters.size()) return false;
    found |= 1U << letter & 15;
  }
  return (found & (found + 1)) == 0;
}

// Which finished files stay.
struct retention {
  std::size_t count = 0;
  std::int64_t age = 0;  // in seconds; 0 for any

  bool has_expired(const file_status& status) const noexcept {
    return age != 0 && wall_time() / ns_per_second - status.modified > age;
  }
};

class dated_files {
 public:
  // `path` is absolute, and has no %p left.
  SOTTO_DETAIL_COLD void assign(std::string_view path) {
    const std::string_view name = base_name(path);
    const std::size_t dot = name.rfind('.');
    const std::size_t end = dot < name.size() && dot > name.rfind('%') ? dot : name.size();
    folder_ = concat({path.substr(0, path.size() - name.size())});
    stem_ = concat({name.substr(0, end)});
    extension_ = concat({name.substr(end)});
    live_ = 0;
    set_time(wall_time());
  }

  // Takes the date of a record, unless that is far from now. Returns whether it is another.
  SOTTO_DETAIL_COLD bool set_time(std::int64_t time) {
    const std::int64_t now = wall_time();
    const position date = date_at(time <= now && time > now - one_hour ? time : now);
    return std::exchange(date_, date) != date;
  }

  const std::string& live_path() const noexcept { return path_; }

  // Finds the live file. That is a new one if the last is of an earlier date, has been compressed,
  // or `is_full`; then this creates it, and returns the path of the one that is finished, if any.
  SOTTO_DETAIL_COLD std::string follow(int permissions, bool is_full) {
    const position full = is_full ? live_ : 0;
    if (!is_full && !is_unmade_ && live_ >= date_ && modification_time(folder_) == folder_time_ &&
        !status_of(path_of(live_ + 1))) {
      return {};
    }
    open_ = live_;
    if (!std::exchange(is_unmade_, false)) unfinished_ = live_;
    if (!choose(full)) return {};

    // Only one process may finish a file. The holder may be stopped, so the wait is bounded.
    make_parent_folders(path_);
    const file lock(folder_, file::mode::read);
    for (int waits = 0; lock && !lock.try_lock() && waits < 200; ++waits) sleep_ms(1);
    const bool is_new = choose(full);
    const std::string last = path_of(last_);
    const auto status = last_ != 0 && !last_is_compressed_ ? status_of(last) : std::nullopt;
    if (status && permissions == file::usual_permissions) permissions = status->permissions;
    const bool is_made = is_new && file::for_appending(path_, permissions);
    if (lock) lock.unlock();
    is_unmade_ = is_new && !is_made;
    return concat({is_made && status && last_ >= unfinished_ ? std::string_view(last) : ""});
  }

  // Deletes the files before the live one that are too many or too old.
  SOTTO_DETAIL_COLD void prune(const retention& keep) const {
    array<position> earlier;  // the latest first
    for (folder_listing names(folder_); names.next();) {
      const position place = parse(names.name()).place;
      std::size_t at = earlier.size();
      while (at != 0 && earlier[at - 1] < place) --at;
      if (place == 0 || place >= live_ || (at != 0 && earlier[at - 1] == place)) continue;
      earlier.push_back(place);
      std::memmove(&earlier[at] + 1, &earlier[at], (earlier.size() - 1 - at) * sizeof place);
      earlier[at] = place;
      if (earlier.size() > keep.count + 1) earlier.pop_back();
    }
    const position last_surplus = earlier.size() > keep.count ? earlier.back() : 0;
    for (folder_listing names(folder_); names.next();) {
      const position place = parse(names.name()).place;
      if (place == 0 || place >= live_) continue;
      const std::string path = concat({folder_, names.name()});
      const auto status = link_status_of(path);
      if (status && status->regular && (place <= last_surplus || keep.has_expired(*status)))
        remove_file(path);
    }
  }

 private:
  // The decimal digits YYYYmmddHH and then nine of a file's number, so later files are greater.
  // Parts that the name lacks are 0, and 0 itself stands for no file.
  using position = std::uint64_t;
  static constexpr position numbers = 1'000'000'000;
  static constexpr std::int64_t one_hour = 3600 * ns_per_second;

  struct date_part {
    position unit;
    std::size_t digits;
    std::uint64_t highest;
  };

  struct found_file {
    position place = 0;
    bool is_compressed = false;
  };

  static date_part part_for(char letter) noexcept {
    if (letter == 'Y') return {numbers * 1'000'000, 4, 9999};
    if (letter == 'm') return {numbers * 10'000, 2, 12};
    return letter == 'd' ? date_part{numbers * 100, 2, 31} : date_part{numbers, 2, 23};
  }

  SOTTO_DETAIL_COLD position date_at(std::int64_t time) {
    calendar_.move_to(time);
    position date = 0;
    for (const char* letter : {"%Y", "%m", "%d", "%H"}) {
      if (stem_.find(letter) == std::string::npos) break;
      char text[number_size_limit];
      const date_part part = part_for(letter[1]);
      calendar_.write_part(text, letter[1]);
      date += part.unit * parse_number({text, part.digits}, part.highest).value_or(0);
    }
    return date;
  }

  SOTTO_DETAIL_COLD std::string path_of(position place) const {
    std::string path = concat({folder_});
    for (std::size_t i = 0; i < stem_.size(); ++i) {
      if (stem_[i] != '%') {
        append_all(path, {std::string_view(&stem_[i], 1)});
        continue;
      }
      const date_part part = part_for(stem_[++i]);
      const std::uint64_t value = place / part.unit % (part.digits == 4 ? 10'000 : 100);
      append_all(path, {value < 10 ? "0" : "", value});
    }
    if (place % numbers != 0) append_all(path, {".", place % numbers});
    append_all(path, {extension_});
    return path;
  }

  // A name is this log's only if path_of() gives it, but for a compressor's suffix.
  SOTTO_DETAIL_COLD found_file parse(std::string_view name) const {
    constexpr std::string_view suffixes = ".gz.zst.zstd.xz.bz2.lz4.lz.lzma.lzo.br.sz.zip.7z.Z.";
    const position place = position_of(name);
    const std::size_t dot = name.rfind('.');
    if (place != 0 || dot >= name.size()) return {place, false};
    if (suffixes.find(concat({name.substr(dot), "."})) >= suffixes.size()) return {};
    return {position_of(name.substr(0, dot)), true};
  }

  SOTTO_DETAIL_COLD position position_of(std::string_view name) const {
    position place = 0;
    std::size_t at = 0;
    for (std::size_t i = 0; i < stem_.size() && at < name.size(); ++i) {
      if (stem_[i] != '%') {
        if (name[at++] != stem_[i]) return 0;
        continue;
      }
      const date_part part = part_for(stem_[++i]);
      if (stem_.find(&stem_[i - 1], 0, 2) == i - 1)  // a part may come twice
        place += part.unit * parse_number(name.substr(at, part.digits), part.highest).value_or(0);
      at += part.digits;
    }
    if (at + extension_.size() < name.size()) {
      const std::size_t digits = name.size() - extension_.size() - at - 1;
      place += parse_number(name.substr(at + 1, digits), numbers - 2).value_or(0);
    }
    return base_name(path_of(place)) == name ? place : 0;
  }

  // Sets live_, and returns whether that file has yet to be made. A clock that is stepped back by
  // up to a day reopens no finished file; files that are further ahead are taken for a mistake.
  SOTTO_DETAIL_COLD bool choose(position full) {
    const position horizon = date_at(wall_time() + 25 * one_hour) + numbers;
    folder_time_ = modification_time(folder_);
    last_ = 0;
    for (folder_listing names(folder_); names.next();) {
      const found_file found = parse(names.name());
      if (found.place < last_ || found.place >= horizon) continue;
      last_is_compressed_ = found.is_compressed || (found.place == last_ && last_is_compressed_);
      last_ = found.place;
    }
    position next = last_ != 0 && (last_is_compressed_ || last_ == full) ? last_ + 1 : last_;
    if (next < date_) next = date_;
    // If the live file has been deleted, those before it are still finished.
    if (next < open_ && open_ < horizon) next = open_;
    path_ = path_of(live_ = next);
    return next != last_;
  }

  std::string folder_;  // with its separator
  std::string stem_;
  std::string extension_;
  calendar calendar_{time_zone::local};
  position date_ = 0;

  position live_ = 0;
  std::string path_;
  position open_ = 0;        // live_ before the present call of follow()
  bool is_unmade_ = false;   // the live file could not be created
  position unfinished_ = 0;  // open_, or if that was never made, the one before

  // As of the last listing.
  std::int64_t folder_time_ = 0;
  position last_ = 0;
  bool last_is_compressed_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
