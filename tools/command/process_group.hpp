// Sends one request to all the processes that the command line names, and reads what they send
// back.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compact_decoder.hpp"
#include "processes.hpp"
#include "terminal.hpp"
#include "verb.hpp"

namespace sotto_tool {

// The class `process_group` reads these two.
inline constexpr option all_option{.name = "--all", .help = "Take every process of that name"};
inline constexpr option tree_option{.name = "--tree", .help = "Take its descendants too"};

// Is told what the processes send. A `place` is a time of the wall clock that never falls within
// one process, so whatever is sorted by it keeps each process's own order.
class group_listener {
 public:
  virtual ~group_listener() = default;

  virtual void on_answer(const live_process&, std::string_view /*answer*/) {}
  // Each of the first processes has now answered or failed.
  virtual void on_settled() {}
  virtual void on_record(const live_process&, const entry&, std::int64_t /*place*/) {}
  virtual void on_notice(const std::string& text, std::int64_t /*place*/) { notice({text}); }
  // Comes before each wait. Nothing more is expected with a place up to `complete_until`.
  virtual void on_pause(std::int64_t /*complete_until*/) {}
};

// It serves all its connections at once, so a process that is stopped holds up no other. One that
// cannot be reached, refuses or dies is named in a notice, and the rest go on.
class process_group {
 public:
  // `names` are ids or programs' names, with commas between them. Reads all_option and tree_option.
  process_group(std::string_view names, const arguments& given);

  // Whether the command line could stand for more than one process.
  bool is_several() const noexcept { return is_several_; }

  // Returns the exit status once all have answered. For the verbs `tail` and `top` it goes on until
  // all have ended, or for `milliseconds` after on_settled() if those are not 0. Only a tail takes
  // in later descendants.
  int run(control::verb action, std::string_view spec, std::int64_t milliseconds,
          group_listener& listener);

  // These describe the processes that had answered by on_settled().
  const std::vector<live_process>& reached() const noexcept { return reached_; }
  const std::set<source_file>& files() const noexcept { return files_; }
  std::string name() const;  // "shop (4711)", or "51 processes"

 private:
  struct member {
    member(const live_process& peer, std::string_view request) : link(peer, request) {}

    connection link;
    compact_decoder decoder;
    std::int64_t place = 0;       // of its last record
    std::uint64_t accounted = 0;  // the records that have come, or been reported as dropped
    std::uint64_t total = 0;      // the records that it has said there are
  };

  void choose(std::string_view name, bool takes_all);
  void add_root(std::uint32_t id);
  std::vector<std::uint32_t> look_at_tree();
  void join(const live_process& process);
  void read_round(int timeout_ms);
  bool serve(member& each, bool is_ready);
  bool read(member& from);
  bool take(member& from, const connection::message& frame);
  void take_records(member& from, std::string_view bytes);
  void report_drops(member& from, std::uint64_t count, std::string_view cause);
  void settle_if_all_answered();
  void fail(const std::string& text);

  bool is_several_;
  std::optional<process_tree> tree_;
  bool tree_is_alive_ = false;
  std::vector<live_process> chosen_;  // those that were named, unless there is a tree
  std::set<std::uint32_t> taken_;     // the ids of the members, and of those that have refused

  std::string request_;
  bool gets_records_ = false;
  group_listener* listener_ = nullptr;
  std::list<member> members_;
  std::size_t unanswered_ = 0;
  std::optional<std::int64_t> settled_at_;  // by the steady clock
  std::vector<live_process> reached_;
  std::set<source_file> files_;
  int status_ = success;
};

}  // namespace sotto_tool
