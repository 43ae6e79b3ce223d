#include "live.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sotto/detail/filter/advice.hpp>
#include <sotto/detail/output/console.hpp>
#include <sotto/detail/render/encoder.hpp>
#include <sotto/detail/routing/selection.hpp>
#include <sotto/detail/settings/quantities.hpp>
#include <tuple>
#include <unordered_map>

#include "commands.hpp"
#include "compact_decoder.hpp"
#include "connection.hpp"
#include "times.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

template <class Command>
int reporting_errors(Command command) try {
  return command();
} catch (const control_error& error) {
  warn(error.what());
  return failure;
} catch (const std::bad_alloc&) {
  warn("there is not enough memory to go on");
  return failure;
}

// In milliseconds; 0 after a message.
std::int64_t read_duration(const std::string& text) {
  const std::int64_t milliseconds = parse_duration(text).value_or(0) / ns_per_ms;
  if (milliseconds > 0 && static_cast<std::uint64_t>(milliseconds) <= control::longest_ms)
    return milliseconds;
  warn({"--for: '", text, "' is not a time from 1ms to 365d, such as 30s or 10m"});
  return 0;
}

void print_lines(std::string_view text) {
  buffer out;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    append_escaped<escaping::one_line>(out, line);
    out.append('\n');
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  print(out);
}

// Warns of each entry that cannot do what it was meant to, going by the files that have run.
void review(const spec& wanted, const connection& process) {
  struct finding {
    bool is_matched = false;
    const connection::source_file* in_other_case = nullptr;
    const connection::source_file* above_floor = nullptr;
    std::string advice;
  };
  std::map<const spec_entry*, finding> findings;
  for (const connection::source_file& file : process.files()) {
    const file_rules rules = wanted.rules_for(file.name, file.channel);
    wanted.for_each_candidate(file.name, file.channel, [&](const spec_entry& each, bool exactly) {
      finding& found = findings[&each];
      found.is_matched = found.is_matched || exactly;
      if (!exactly) found.in_other_case = &file;
      if (each.threshold > file.floor && rules.winner(each.first_line) == &each)
        found.above_floor = &file;
    });
    for (const spec_entry& each : wanted.entries()) {
      std::string& advice = findings[&each].advice;
      if (advice.empty()) advice = advice_on(each, file.name, file.channel);
    }
  }
  for (const spec_entry& each : wanted.entries()) {
    const finding& found = findings[&each];
    if (const auto* file = found.above_floor) {
      warn({"'", each.text, "' asks for more than ", file->name, " holds: its floor is ",
            threshold_text(file->floor), "; build it with a higher SOTTO_FLOOR"});
    } else if (!found.is_matched && found.in_other_case) {
      const connection::source_file& other = *found.in_other_case;
      warn({"'", each.text, "' does not match ", other.name, other.channel.empty() ? "" : "@",
            other.channel, ", because letter case counts in paths and channels"});
    } else if (!found.is_matched && !found.advice.empty()) {
      warn(found.advice);
    } else if (!found.is_matched && each.is_selective()) {
      warn({"'", each.text, "' matches nothing so far; 'sotto explain --pid ", process.peer().id,
            "' lists the files that have run a statement"});
    }
  }
}

constexpr std::int64_t for_ever = INT64_MAX;

// Gives `use` each record until the process ends or the steady clock reaches `end`. `pause` comes
// before each wait and each message. Returns the exit status.
template <class Use, class Pause>
int follow(connection& process, std::int64_t end, Use use, Pause pause) {
  const std::string name = process.peer().name();
  compact_decoder decoder;
  int status = success;
  for (;;) {
    for (connection::message each; process.next(each);) {
      if (each.kind == control::frame::records) {
        decoder.feed(each.content);
        for (entry record; decoder.next(record);) use(record);
      }
      pause();
      if (const std::string problem = decoder.take_problem(); !problem.empty()) {
        warn({name, ": ", problem});
        status = failure;
      }
      if (each.kind == control::frame::dropped && each.content.size() == sizeof(std::uint64_t)) {
        warn({"dropped ", load<std::uint64_t>(each.content.data()),
              " records that came faster than they were read; the process's log has lost none"});
      } else if (each.kind == control::frame::end) {
        warn({name, " has ended, or has turned control off"});
        return status;
      }
    }
    const std::int64_t left_ms = (end - steady_time()) / ns_per_ms;
    if (left_ms <= 0) return status;
    if (!process.receive(static_cast<int>(std::min<std::int64_t>(left_ms, INT32_MAX)))) {
      warn({name, " has gone; its last records may be missing"});
      return failure;
    }
  }
}

// What each statement prints, in the text format.
class ranking {
 public:
  void add(const entry& record) {
    const prepared_site& origin = *record.origin;
    if (origin.line == 0 && origin.file == "sotto") return;  // no spec silences sotto's own
    line_.clear();
    text_.render(line_, record.resolved());
    total_.add(line_.size());
    const auto known = by_site_.find(origin.hash());
    if (known != by_site_.end()) return known->second->add(line_.size());
    if (by_site_.size() == site_limit) return;
    count& counted = by_entry_[silencer(origin)];
    if (counted.records == 0) counted.sample = sample_of(origin);
    (by_site_[origin.hash()] = &counted)->add(line_.size());
  }

  std::uint64_t records() const noexcept { return total_.records; }

  std::string table() const {
    std::vector<std::pair<std::string, count>> rows(by_entry_.begin(), by_entry_.end());
    std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
      return std::tie(a.second.bytes, a.second.records) >
             std::tie(b.second.bytes, b.second.records);
    });
    rows.resize(std::min(rows.size(), row_limit));
    std::size_t width = sizeof "TO SILENCE" - 1;
    for (const auto& [silence, counted] : rows) width = std::max(width, silence.size());
    std::string text =
        fmt::format("  RECORDS        BYTES  SHARE  {:<{}}  EXAMPLE\n", "TO SILENCE", width);
    for (const auto& [silence, counted] : rows) {
      text += fmt::format("{:>9}  {:>11}  {:>4}%  {:<{}}  {}\n", counted.records, counted.bytes,
                          (100 * counted.bytes + total_.bytes / 2) / total_.bytes, silence, width,
                          counted.sample);
    }
    return text;
  }

 private:
  static constexpr std::size_t site_limit = 100'000;  // log_text can make them without end
  static constexpr std::size_t row_limit = 20;

  struct count {
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
    std::string sample;

    void add(std::size_t size) noexcept {
      ++records;
      bytes += size;
    }
  };

  // The file with its folder, the line and the channel. A wildcard stands for what a spec cannot
  // hold.
  static std::string silencer(const site& origin) {
    const std::string_view name = base_name(origin.file);
    const std::size_t folder_size =
        origin.file.size() - std::min(name.size() + 1, origin.file.size());
    const std::string_view folder = base_name(origin.file.substr(0, folder_size));
    const bool has_folder = folder.find_first_not_of('.') != std::string_view::npos;
    const auto masked = [](std::string text, char wildcard) {
      for (char& c : text) {
        if (static_cast<unsigned char>(c) <= ' ' ||
            std::string_view(",;=:@#'\"?").find(c) != std::string_view::npos)
          c = wildcard;
      }
      return text;
    };
    std::string text = masked(has_folder ? concat({folder, "/", name}) : concat({name}), '?');
    if (origin.line > 0) append_all(text, {":", origin.line});
    if (!origin.channel.empty()) append_all(text, {"@", masked(concat({origin.channel}), '*')});
    return text + "=off";
  }

  // The start of the message that was rendered last.
  std::string sample_of(const prepared_site& origin) const {
    constexpr std::size_t size_limit = 60;
    std::string_view message = line_.view();
    message.remove_prefix(message.find(origin.text_part()) + origin.text_part().size());
    const std::string_view start = cut_to(message.substr(0, message.find('\n')), size_limit);
    return concat({start, start.size() + 1 < message.size() ? "..." : ""});
  }

  encoder text_{"text"};
  buffer line_;
  count total_;
  std::map<std::string, count> by_entry_;
  std::unordered_map<std::uint64_t, count*> by_site_;
};

}  // namespace

int tail(const std::string& process, const std::string& spec_text, const std::string& format_name) {
  encoder format(format_name);
  const spec wanted(spec_text);
  if (!format.error().empty()) warn("--format: " + format.error());
  if (format.is_compact()) warn("--format: tail prints text, so it cannot be compact");
  if (report_errors(wanted) || !format.error().empty() || format.is_compact()) return bad_usage;

  return reporting_errors([&] {
    connection peer(find_process(process), control::verb::tail, spec_text);
    review(wanted, peer);
    warn({"following ", peer.peer().name(), " until Ctrl-C"});
    const bool is_coloured = takes_colour(standard_output, format);
    buffer lines;
    const auto show = [&](const entry& record) {
      const bool has_colour = is_coloured && record.origin->severity != sotto::level::info;
      if (has_colour) append_text(lines, colour_of(record.origin->severity));
      format.render(lines, record.resolved());
      if (has_colour) {
        lines.truncate(lines.size() - 1);
        append_text(lines, end_of_coloured_line);
      }
      if (lines.size() >= std::size_t{64} << 10) print(lines);
    };
    return follow(peer, for_ever, show, [&] { print(lines); });
  });
}

int set(const std::string& process, const std::optional<std::string>& spec_text,
        const std::optional<std::string>& duration) {
  const spec wanted(spec_text.value_or(""));
  const std::int64_t milliseconds = duration ? read_duration(*duration) : 0;
  if (report_errors(wanted) || (duration && milliseconds == 0)) return bad_usage;

  return reporting_errors([&] {
    if (spec_text) {
      review(wanted, connection(find_process(process), control::verb::set,
                                wanted.entries().empty() ? "info" : *spec_text,
                                static_cast<std::uint64_t>(milliseconds)));
    } else {
      const connection peer(find_process(process), control::verb::get);
      print_lines(spec(peer.answer()).entries().empty() ? "info" : peer.answer());
    }
    return success;
  });
}

int top(const std::string& process, const std::string& duration) {
  const std::int64_t milliseconds = read_duration(duration);
  if (milliseconds == 0) return bad_usage;

  return reporting_errors([&] {
    connection peer(find_process(process), control::verb::top);
    warn({"counting what ", peer.peer().name(), " prints for ", trim(duration)});
    ranking counts;
    const int status = follow(
        peer, steady_time() + milliseconds * ns_per_ms,
        [&](const entry& record) { counts.add(record); }, [] {});
    counts.records() == 0 ? warn("it printed nothing") : print_lines(counts.table());
    return status;
  });
}

int explain_process(const std::string& process) {
  return reporting_errors([&] {
    print_lines(connection(find_process(process), control::verb::explain).answer());
    return success;
  });
}

}  // namespace sotto_tool
