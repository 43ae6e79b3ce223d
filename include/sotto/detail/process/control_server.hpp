// The process's side of the control socket. It accepts connections from the sotto command, answers
// their requests, and sends records to those that tail. output/control_protocol.hpp has the bytes.
#pragma once

#include <cstdint>
#include <forward_list>
#include <iterator>
#include <string>

#include "../../version.hpp"
#include "../output/client.hpp"
#include "../waiting/deadlines.hpp"
#include "live_spec.hpp"
#include "socket_folder.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::control {

// It never waits for a client, except briefly in stop(). The configuration's lock guards it. It
// also takes the delivery lock, which guards the outbox of a client that gets records.
class SOTTO_DETAIL_LOCAL server {
 public:
  server(engine& target, live_specs& specs) noexcept : engine_(target), specs_(specs) {}

  bool is_on() const noexcept { return is_on_; }

  // Starts to listen. If it cannot, it warns and returns the cause.
  SOTTO_DETAIL_COLD std::string start() {
    std::string problem = listen();
    is_on_ = problem.empty();
    if (!is_on_) warn({"SOTTO_CONTROL: ", problem, "; control is off"});
    return problem;
  }

  // Stops listening, and gives the clients a moment to take their last records.
  SOTTO_DETAIL_COLD void stop() {
    is_on_ = false;
    stop_listening();
    for (client& each : clients_) {
      if (each.records) end(each, frame::end, {});
      each.is_done = true;
      each.gives_up_at = steady_time() + deadline::look_ms * ns_per_ms;
    }
    for (serve_clients(); !clients_.empty(); serve_clients()) {
      socket_waiter waiter;
      prepare(waiter);
      waiter.wait(deadline::poll_ms);
    }
  }

  // Lets go of the parent's sockets and name in the child of a fork. The caller must hold none of
  // the engine's locks.
  SOTTO_DETAIL_COLD void after_fork() {
    listener_.close();
    path_.clear();
    for (client& each : clients_) detach(each);
    clients_.clear();
  }

  // Listens anew in a forked child, and when the socket has been closed or deleted.
  SOTTO_DETAIL_COLD void keep_listening() {
    if (is_on_ && !(listener_.is_open() && owns_path()) && !start().empty()) stop();
  }

  // Adds the sockets to `waiter`, and returns the milliseconds for which to wait at most. Nothing
  // wakes the thread if the host closes or deletes the socket, so it never waits for long.
  SOTTO_DETAIL_COLD int prepare(socket_waiter& waiter) {
    int timeout_ms = deadline::idle_ms;
    if (can_accept_) waiter.add(listener_, false);
    for (const client& each : clients_) {
      const lock_holder lock(engine_.records().mutex());
      waiter.add(each.socket, each.has_more_to_send());
      // Collecting records by the clock spares statements a system call.
      if (each.records) timeout_ms = has_traffic_ ? deadline::nap_ms : deadline::long_nap_ms;
    }
    return timeout_ms;
  }

  // Does all that can be done without waiting.
  SOTTO_DETAIL_COLD void serve() {
    keep_listening();
    if (is_on_) accept();
    serve_clients();
  }

 private:
  static constexpr std::ptrdiff_t connection_limit = socket_waiter::limit - 1;

  struct client : link {
    buffer inbox;
    client_output* records = nullptr;  // the dispatcher owns it
    route bit = 0;
    bool is_done = false;  // its request is answered, and only the outbox is left to send
    // When the server drops it, by the steady clock, unless it is getting records.
    std::int64_t gives_up_at = steady_time() + deadline::stop_ms * ns_per_ms;
  };

  // Whether the path still leads to this server's socket.
  SOTTO_DETAIL_COLD bool owns_path() const noexcept {
    if (path_.empty()) return false;
    const auto status = link_status_of(path_);
    return status && status->identity == path_identity_;
  }

  SOTTO_DETAIL_COLD void stop_listening() noexcept {
    if (owns_path()) remove_file(path_);
    path_.clear();
    listener_.close();
  }

  SOTTO_DETAIL_COLD std::string listen() {
    if (const char* const cause = why_no_control()) return concat({cause});
    stop_listening();
    const std::string folder = memory_folder();
    if (std::string fault = prepare_private_folder(folder); !fault.empty()) return fault;
    if (const int cause = listen_in(folder, listener_, path_))
      return concat({"cannot listen on ", path_, ": ", error_text(cause)});
    path_identity_ = link_status_of(path_).value_or(file_status{}).identity;
    return {};
  }

  SOTTO_DETAIL_COLD void accept() {
    client& added = clients_.emplace_front();
    const int error = added.socket.accept(listener_);
    can_accept_ = error == 0 || error == EAGAIN;  // else the listener stays ready, and would spin
    if (error != 0) return clients_.pop_front();
    added.greet(concat({protocol, SOTTO_VERSION, "\n"}));
    if (!added.socket.peer_is_trusted()) {
      end(added, frame::refusal, "only its own user and root may control it");
    } else if (std::distance(clients_.begin(), clients_.end()) > connection_limit) {
      end(added, frame::refusal, "it has too many connections; try again in 5 s");
    }
    if (added.is_done) added.gives_up_at = 0;
  }

  SOTTO_DETAIL_COLD void serve_clients() {
    has_traffic_ = false;
    clients_.remove_if([this](client& each) {
      bool stays = false;
      contain([&] { stays = serve(each); }, [](const char*) {});
      if (!stays) detach(each);
      return !stays;
    });
  }

  // Reads and sends what it can. Returns false if the connection is to be closed.
  SOTTO_DETAIL_COLD bool serve(client& each) {
    constexpr std::size_t chunk_size = 4096;
    lock_holder lock(engine_.records().mutex());
    char* const at = each.inbox.reserve(chunk_size);
    const int count = each.socket.receive(at, chunk_size);
    if (count < 0 || (count > 0 && each.records)) return false;
    if (count > 0 && !each.is_done) {
      each.inbox.commit(at + count);
      lock.unlock();
      answer(each, parse_request(each.inbox.view()));
      lock.lock();
    }
    if (each.records) {
      has_traffic_ = has_traffic_ || each.records->has_new_records();
      each.records->end_block(false);
    }
    each.send();
    if (each.records) return true;
    return steady_time() < each.gives_up_at && (!each.is_done || each.has_more_to_send());
  }

  SOTTO_DETAIL_COLD void answer(client& each, const request& asked) {
    if (asked.error) return end(each, frame::refusal, asked.error);
    if (!asked.is_whole) return;
    if (!asked.spec_text.empty()) list_files(each);
    if (asked.action == verb::tail || asked.action == verb::top) return attach(each, asked);
    if (asked.action == verb::explain)
      return end(each, frame::answer, engine_.routes().describe(controls::topic::thresholds));

    live_spec& subject = asked.action >= verb::get_recorder ? specs_.recorder : specs_.main;
    if (asked.action != verb::get && asked.action != verb::get_recorder) {
      const bool adds = asked.action == verb::add || asked.action == verb::add_recorder;
      const std::string problem = subject.change_by_command(
          asked.spec_text, adds, static_cast<std::int64_t>(asked.milliseconds));
      if (!problem.empty()) return end(each, frame::refusal, problem);
    }
    end(each, frame::answer, spec(subject.text()).text());
  }

  // Sends the known files, from which the command works out what is wrong with its spec.
  SOTTO_DETAIL_COLD void list_files(client& each) {
    const routing::change routes(engine_.routes());
    for (const known_file* file : routes->files().by_number()) {
      const char floor = static_cast<char>(file->floor);
      each.add(frame::file, concat({std::string_view(&floor, 1), file->name,
                                    std::string_view("\0", 1), file->channel}));
    }
  }

  // Makes the client an output.
  SOTTO_DETAIL_COLD void attach(client& each, const request& asked) {
    const std::string error = engine_.routes().error_in(asked.spec_text, every_bit);
    if (!error.empty()) return end(each, frame::refusal, error);
    each.bit = engine_.outputs().take_client_bit();
    if (each.bit == 0) {
      return end(each, frame::refusal,
                 concat({"at most ", client_limit, " commands may watch it at once; end one"}));
    }
    each.add(frame::answer, {});
    std::unique_ptr<selection> wanted =
        asked.action == verb::top
            ? nullptr
            : engine_.routes().prepare(asked.spec_text,
                                       {.name = "tail", .bit = each.bit, .sees_claimed = true});
    engine_.outputs().add_client(each.records = new client_output(each), std::move(wanted));
  }

  SOTTO_DETAIL_COLD void detach(client& each) {
    if (each.bit != 0) engine_.outputs().remove_client(each.records, each.bit);
    each.records = nullptr;
    each.bit = 0;
  }

  // Queues the client's last frame.
  SOTTO_DETAIL_COLD void end(client& each, frame last, std::string_view content) {
    detach(each);
    each.add(last, content);
    each.is_done = true;
  }

  engine& engine_;
  live_specs& specs_;
  bool is_on_ = false;
  bool can_accept_ = true;
  bool has_traffic_ = false;  // a client had new records when it was last served
  control_socket listener_;
  std::string path_;
  file_identity path_identity_;
  std::forward_list<client> clients_;  // they stay in place, since their outputs refer to them
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::control
