#include "process_group.hpp"

#include <algorithm>
#include <sotto/detail/base/split.hpp>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

// The group looks at the clock, and for new descendants, this often.
constexpr int tick_ms = 50;
// A record may wait for its process's writer and then for its control thread, for a nap of each.
constexpr std::int64_t longest_delay = 200 * ns_per_ms;

// Leaves out each process that descends from another of them.
void keep_topmost(std::vector<live_process>& processes) {
  std::set<std::uint32_t> ids;
  for (const live_process& each : processes) ids.insert(each.id);
  std::erase_if(processes, [&ids](const live_process& each) {
    std::optional<process_status> status = status_of_process(each.id);
    while (status && !ids.contains(status->parent)) status = status_of_process(status->parent);
    return status.has_value();
  });
}

// Names the first few, with what `name_of` makes of each.
template <class Items, class Name>
std::string list_of(const Items& items, Name name_of) {
  constexpr std::size_t limit = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), limit); ++i)
    append_all(text, {i == 0 ? "" : ", ", name_of(items[i])});
  return items.size() > limit ? concat({text, " and ", items.size() - limit, " more"}) : text;
}

std::string name_of_process(std::uint32_t id) {
  return concat({status_of_process(id).value_or(process_status{"process"}).program, " (", id, ")"});
}

}  // namespace

process_group::process_group(std::string_view names, const arguments& given)
    : is_several_(given.has(all_option.name) || given.has(tree_option.name) ||
                  names.find(',') != std::string_view::npos) {
  if (given.has(tree_option.name)) tree_.emplace();
  if (names.find_first_not_of(", ") == std::string_view::npos)
    throw usage_error("give the id or the name of a process");
  while (!names.empty()) {
    const std::string_view name = trim(take_until(names, ','));
    try {
      if (!name.empty()) choose(name, given.has(all_option.name));
    } catch (const control_error& error) {
      notice({error.what()});
      status_ = failure;
    }
  }
}

void process_group::choose(std::string_view name, bool takes_all) {
  // The root of a tree need not listen, since it may be a shell or a launcher.
  const std::uint32_t id = parse_process_id(name);
  if (tree_ && id != 0) return add_root(id);
  std::vector<live_process> found = find_processes(name);
  if (tree_) keep_topmost(found);
  const bool is_elsewhere = found.front().id == 0;
  if (is_elsewhere && tree_)
    throw control_error(concat({"'", name, "' is in another container, so --tree cannot see it"}));
  if (found.size() > 1 && !takes_all) {
    const std::string ids = list_of(found, [](const live_process& each) { return each.id; });
    throw control_error(concat({found.size(), " processes are named '", name, "'; ",
                                is_elsewhere ? "they are in other containers" : "their ids are ",
                                is_elsewhere ? "" : ids.c_str(), ", and --all takes them all"}));
  }
  for (const live_process& each : found) tree_ ? add_root(each.id) : chosen_.push_back(each);
}

void process_group::add_root(std::uint32_t id) {
  tree_->add_root(id);
  tree_is_alive_ = true;
}

std::string process_group::name() const {
  return reached_.size() == 1 ? reached_[0].name() : concat({reached_.size(), " processes"});
}

int process_group::run(control::verb action, std::string_view spec, std::int64_t milliseconds,
                       group_listener& listener) {
  listener_ = &listener;
  gets_records_ = action == control::verb::tail || action == control::verb::top;
  request_ =
      encode_request(action, spec, gets_records_ ? 0 : static_cast<std::uint64_t>(milliseconds));
  for (const live_process& each : chosen_) join(each);
  if (const auto silent = tree_is_alive_ ? look_at_tree() : std::vector<std::uint32_t>();
      !silent.empty()) {
    notice({"not listening, for lack of SOTTO_CONTROL=on or of a first statement: ",
            list_of(silent, name_of_process)});
  }
  tree_is_alive_ = tree_is_alive_ && action == control::verb::tail;
  if (members_.empty() && !tree_is_alive_) status_ = failure;
  settle_if_all_answered();

  std::int64_t next_look = steady_time() + tick_ms * ns_per_ms;
  while (!members_.empty() || tree_is_alive_) {
    const std::int64_t left_ms = settled_at_ && milliseconds != 0
                                     ? milliseconds - (steady_time() - *settled_at_) / ns_per_ms
                                     : tick_ms;
    if (left_ms <= 0) break;
    read_round(static_cast<int>(std::min<std::int64_t>(left_ms, tick_ms)));
    if (const std::int64_t start = steady_time(); tree_is_alive_ && start >= next_look) {
      look_at_tree();
      // However many processes there are, looking takes at most a tenth of the time.
      next_look = start + std::max(tick_ms * ns_per_ms, 10 * (steady_time() - start));
    }
  }
  listener.on_pause(INT64_MAX);
  return status_;
}

// Joins the processes of the tree that have begun to listen, and returns the ids of the others.
std::vector<std::uint32_t> process_group::look_at_tree() {
  std::vector<std::uint32_t> silent;
  socket_finder sockets;
  const std::vector<std::uint32_t> ids = tree_->members();
  std::erase_if(taken_,
                [&ids](auto id) { return !std::binary_search(ids.begin(), ids.end(), id); });
  tree_is_alive_ = false;
  for (const std::uint32_t id : ids) {
    const bool is_taken = taken_.contains(id);
    if ((is_taken && tree_is_alive_) || !status_of_process(id)) continue;
    tree_is_alive_ = true;
    if (is_taken) continue;
    try {
      const std::optional<live_process> found = sockets.find(id);
      found ? join(*found) : silent.push_back(id);
    } catch (const control_error& error) {
      taken_.insert(id);
      fail(error.what());
    }
  }
  return silent;
}

void process_group::join(const live_process& process) try {
  if (process.id != 0 && !taken_.insert(process.id).second) return;
  members_.emplace_back(process, request_);
  ++unanswered_;
} catch (const control_error& error) {
  fail(error.what());
}

// Reads once from each process that has sent something.
void process_group::read_round(int timeout_ms) {
  std::vector<pollfd> sockets;
  sockets.reserve(members_.size());
  for (const member& each : members_) sockets.push_back({each.link.descriptor(), POLLIN, 0});
  std::int64_t complete_until = wall_time() - longest_delay;
  ::poll(sockets.data(), static_cast<nfds_t>(sockets.size()), timeout_ms);

  auto socket = sockets.begin();
  for (auto each = members_.begin(); each != members_.end(); ++socket) {
    const bool is_ready = socket->revents != 0;
    if (!serve(*each, is_ready)) {
      each = members_.erase(each);
      continue;
    }
    // One that has just sent something may have more that is as old.
    if (is_ready) complete_until = std::min(complete_until, each->place);
    ++each;
  }
  listener_->on_pause(complete_until);
}

// Returns false if the process has no more to say.
bool process_group::serve(member& each, bool is_ready) try {
  if (!is_ready) each.link.check_patience();
  if (!is_ready || read(each)) return true;
  taken_.erase(each.link.peer().id);  // it may listen again, as it does after exec
  return false;
} catch (const control_error& error) {
  fail(error.what());
  if (!each.link.is_answered()) --unanswered_;
  settle_if_all_answered();
  return false;
}

bool process_group::read(member& from) {
  if (!from.link.receive()) {
    report_drops(from, from.total - std::min(from.accounted, from.total),
                 " that had not been read when the process ended");
    fail(from.link.peer().name() + " has gone; its last records may be missing");
    return false;
  }
  for (connection::message frame; from.link.next(frame);) {
    if (!take(from, frame)) return false;
  }
  return true;
}

bool process_group::take(member& from, const connection::message& frame) {
  const live_process& peer = from.link.peer();
  const std::uint64_t count =
      frame.content.size() == sizeof count ? load<std::uint64_t>(frame.content.data()) : 0;
  switch (frame.kind) {
    case control::frame::answer:
      for (source_file& each : from.link.take_files()) files_.insert(std::move(each));
      settled_at_ ? notice({"following ", peer.name(), " too"}) : reached_.push_back(peer);
      listener_->on_answer(peer, frame.content);
      --unanswered_;
      settle_if_all_answered();
      return gets_records_;
    case control::frame::records: take_records(from, frame.content); break;
    case control::frame::dropped:
      report_drops(from, count, " that came faster than they were read");
      break;
    case control::frame::too_large:
      report_drops(
          from, count,
          concat({" too large to send, of ", control::backlog_limit >> 20, " MiB or more"}));
      break;
    case control::frame::total: from.total = count; break;
    case control::frame::end:
      listener_->on_notice(peer.name() + " has ended, or has turned control off", from.place);
      return false;
    default: break;
  }
  return true;
}

void process_group::take_records(member& from, std::string_view bytes) {
  const live_process& peer = from.link.peer();
  const std::int64_t now = wall_time();
  thread_label thread;
  from.decoder.feed(bytes);
  for (entry record; from.decoder.next(record); ++from.accounted) {
    // Two containers' records would otherwise both be those of process 1.
    if (peer.id != peer.own_id && peer.id != 0) {
      thread = {peer.id, record.thread->id, record.thread->name()};
      record.thread = &thread;
    }
    from.place = std::min(std::max(from.place, record.time), now);
    listener_->on_record(peer, record, from.place);
  }
  if (const std::string problem = from.decoder.take_problem(); !problem.empty())
    fail(concat({peer.name(), ": ", problem}));
}

void process_group::report_drops(member& from, std::uint64_t count, std::string_view cause) {
  if (count == 0) return;
  from.accounted += count;
  listener_->on_notice(
      concat({is_several_ ? from.link.peer().name() + ": " : "", "dropped ", count,
              count == 1 ? " record" : " records", cause, "; the process's log has lost none"}),
      from.place);
}

void process_group::settle_if_all_answered() {
  if (settled_at_ || unanswered_ != 0 || (reached_.empty() && !tree_is_alive_)) return;
  settled_at_ = steady_time();
  listener_->on_settled();
}

void process_group::fail(const std::string& text) {
  status_ = failure;
  listener_->on_notice(text, wall_time());
}

}  // namespace sotto_tool
