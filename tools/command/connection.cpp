#include "connection.hpp"

#include <algorithm>
#include <csignal>
#include <sotto/detail/output/warning.hpp>
#include <sotto/detail/platform/folder.hpp>
#include <sotto/version.hpp>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr int patience_ms = 10'000;

[[noreturn]] void fail(text_pieces message) { throw control_error(concat(message)); }

// 0 if it is none.
std::uint32_t parse_id(std::string_view text) {
  return static_cast<std::uint32_t>(parse_number(text, INT32_MAX).value_or(0));
}

std::string version_text(std::int64_t number) {
  return concat({number / 10000, ".", number / 100 % 100, ".", number % 100});
}

// Nobody but its owner can have put a socket there.
bool is_private_to(uid_t owner, const std::string& folder) {
  struct stat status {};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == owner && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

live_process find_by_id(std::uint32_t id) {
  struct stat status {};
  const uid_t owner = ::stat(concat({"/proc/", id}).c_str(), &status) == 0 && ::geteuid() == 0
                          ? status.st_uid
                          : ::geteuid();
  // A service seldom has the XDG_RUNTIME_DIR of a terminal, and root may ask for anyone's.
  const std::pair<uid_t, std::string> folders[] = {{::geteuid(), memory_folder()},
                                                   {owner, concat({"/run/user/", owner, "/sotto"})},
                                                   {owner, concat({"/dev/shm/sotto-", owner})},
                                                   {owner, concat({"/tmp/sotto-", owner})}};
  for (const auto& [user, folder] : folders) {
    if (!is_private_to(user, folder)) continue;
    if (const auto found = live_processes(folder, id); !found.empty()) return found[0];
  }
  if (::kill(static_cast<pid_t>(id), 0) == 0) {
    fail({"control is off in process ", id,
          ": start it with SOTTO_CONTROL=on. If it was, it has yet to run a statement, or "
          "XDG_RUNTIME_DIR must be set here as it is there"});
  }
  if (errno == EPERM)
    fail({"process ", id, " is another user's; run this as that user or as root"});
  fail({"there is no process ", id, "; 'sotto list' shows those that can be reached"});
}

live_process find_by_name(std::string_view name) {
  const std::string folder = memory_folder();
  std::vector<live_process> found;
  if (is_private_to(::geteuid(), folder)) found = live_processes(folder);
  const std::string_view wanted = base_name(name).substr(0, control::program_name_limit);
  std::erase_if(found, [wanted](const live_process& each) { return each.program != wanted; });
  if (found.size() == 1) return found[0];
  if (found.empty()) {
    fail({"no process named '", name, "' listens in ", folder,
          ": start it with SOTTO_CONTROL=on, or give its id; 'sotto list' shows those that do"});
  }
  std::string ids;
  for (const live_process& each : found) append_all(ids, {ids.empty() ? "" : ", ", each.id});
  fail({found.size(), " processes are named '", name, "'; give one of their ids: ", ids});
}

}  // namespace

std::string live_process::name() const { return concat({program, " (", id, ")"}); }

std::vector<live_process> live_processes(const std::string& folder, std::uint32_t id) {
  std::vector<live_process> found;
  for (folder_listing names(folder); names.next();) {
    std::string_view name = names.name();
    if (!name.ends_with(control::socket_extension)) continue;
    name.remove_suffix(control::socket_extension.size());
    const std::size_t dot = name.rfind('.');
    const live_process each{std::string(name.substr(0, dot)), parse_id(name.substr(dot + 1)),
                            concat({folder, folder.ends_with('/') ? "" : "/", names.name()})};
    if (dot == std::string_view::npos || each.id == 0 || (id != 0 && each.id != id)) continue;
    const int error = control_socket().connect(each.socket);
    if (error == 0 || error == EAGAIN) found.push_back(each);
  }
  std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  return found;
}

live_process find_process(std::string_view id_or_name) {
  id_or_name = trim(id_or_name);
  const std::uint32_t id = parse_id(id_or_name);
  return id != 0 ? find_by_id(id) : find_by_name(id_or_name);
}

std::string encode_request(control::verb action, std::string_view spec,
                           std::uint64_t milliseconds) {
  std::string bytes(control::protocol);
  bytes.resize(control::request_header_size);
  store(store(store(&bytes[control::protocol.size()], action), milliseconds),
        static_cast<std::uint32_t>(spec.size()));
  return bytes.append(spec);
}

connection::connection(live_process peer, control::verb action, std::string_view spec,
                       std::uint64_t milliseconds)
    : peer_(std::move(peer)) {
  if (const int error = socket_.connect(peer_.socket))
    fail({"cannot connect to ", peer_.socket, ": ", error_text(error)});
  // The greeting comes first, so that a stopped process finds no old request when it goes on.
  read_greeting();
  send(encode_request(action, spec, milliseconds));
  for (message each;;) {
    while (!next(each)) await_more();
    if (each.kind == control::frame::refusal) fail({peer_.name(), " refuses: ", each.content});
    if (each.kind == control::frame::answer) {
      answer_ = each.content;
      return;
    }
    if (each.kind != control::frame::file || each.content.size() < 2) continue;
    const std::string_view names = each.content.substr(1);
    const std::size_t zero = names.rfind('\0');
    files_.push_back({std::string(names.substr(0, zero)), std::string(names.substr(zero + 1)),
                      to_level(load<std::int8_t>(each.content.data()))});
  }
}

bool connection::next(message& out) {
  const std::string_view bytes = inbox_.view(taken_);
  if (bytes.size() < control::frame_header_size) return false;
  const auto size = load<std::uint32_t>(bytes.data() + 1);
  if (size > std::uint32_t{256} << 20) fail({peer_.name(), " does not speak sotto's protocol"});
  if (bytes.size() - control::frame_header_size < size) return false;
  out = {load<control::frame>(bytes.data()), bytes.substr(control::frame_header_size, size)};
  taken_ += control::frame_header_size + size;
  return true;
}

bool connection::receive(int timeout_ms) {
  constexpr std::size_t chunk_size = std::size_t{256} << 10;
  inbox_.erase(0, std::exchange(taken_, 0));
  wait_for(socket_.descriptor(), POLLIN, timeout_ms);
  char* const at = inbox_.reserve(chunk_size);
  const int count = socket_.receive(at, chunk_size);
  if (count > 0) inbox_.commit(at + count);
  return count >= 0;
}

void connection::await_more() {
  if (!wait_for(socket_.descriptor(), POLLIN, patience_ms)) {
    fail({peer_.name(), " has not answered for ", patience_ms / 1000,
          " s: it is stopped, or every thread of it that has logged has ended"});
  }
  if (!receive(0)) fail({peer_.name(), " hung up before it answered"});
}

void connection::read_greeting() {
  constexpr std::size_t size_limit = 256;
  std::size_t end = 0;
  while ((end = inbox_.view().find('\n')) == std::string_view::npos && inbox_.size() < size_limit)
    await_more();
  const std::string_view line = inbox_.view().substr(0, std::min(end, size_limit));
  const std::uint32_t version = parse_id(line.substr(line.find(' ') + 1));
  if (!line.starts_with("sotto/") || version == 0 || end == std::string_view::npos)
    fail({peer_.name(), " does not speak sotto's protocol"});
  if (!line.starts_with(control::protocol) || version != SOTTO_VERSION) {
    const std::string difference = concat({peer_.name(), " has sotto ", version_text(version),
                                           ", and this command is ", version_text(SOTTO_VERSION)});
    if (!line.starts_with(control::protocol))
      fail({difference, ", whose protocol differs; use the command of that version"});
    warn(difference);
  }
  taken_ = end + 1;
}

// A process that has hung up may have left its reason, so an error is left for the reader to find.
void connection::send(std::string_view bytes) {
  while (!bytes.empty() && wait_until_writable(socket_.descriptor(), patience_ms)) {
    const write_result result = socket_.send(bytes);
    if (result.error != 0) return;
    bytes.remove_prefix(result.written);
  }
}

}  // namespace sotto_tool
