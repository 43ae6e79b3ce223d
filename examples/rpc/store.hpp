// A small remote store of named blobs: its interface, a client and a server. Nothing here logs.
#pragma once

#include <sys/socket.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace rpc {

struct blob;  // lives in the server: a blob* is only a ticket

class store {
 public:
  virtual ~store() = default;
  virtual blob* open(std::string_view name) = 0;
  // Returns the blob's new size.
  virtual std::uint64_t append(blob* handle, std::span<const std::byte> data) = 0;
  virtual void close(blob* handle) = 0;
};

enum class operation : std::uint64_t { open, append, close, reply, error };

// One packet of a SOCK_SEQPACKET socket, in either direction.
struct packet {
  operation what{};
  std::uint64_t number = 0;
  std::string bytes{};

  void send_to(int socket) const {
    const header head{what, number};
    const std::string wire = std::string(reinterpret_cast<const char*>(&head), sizeof head) + bytes;
    if (send(socket, wire.data(), wire.size(), MSG_NOSIGNAL) < 0) {
      throw std::runtime_error("cannot send");
    }
  }

  // False once the other side has closed.
  bool receive_from(int socket) {
    header head{};
    const ssize_t size = recv(socket, &head, sizeof head, MSG_PEEK | MSG_TRUNC);
    if (size < static_cast<ssize_t>(sizeof head)) return false;
    std::string wire(static_cast<std::size_t>(size), '\0');
    recv(socket, wire.data(), wire.size(), 0);
    *this = {head.what, head.number, wire.substr(sizeof head)};
    return true;
  }

 private:
  struct header {
    operation what;
    std::uint64_t number;
  };
};

class client final : public store {
 public:
  explicit client(int socket) : socket_(socket) {}

  blob* open(std::string_view name) override {
    return reinterpret_cast<blob*>(call({operation::open, 0, std::string(name)}));
  }
  std::uint64_t append(blob* handle, std::span<const std::byte> data) override {
    return call({operation::append, reinterpret_cast<std::uintptr_t>(handle),
                 std::string(reinterpret_cast<const char*>(data.data()), data.size())});
  }
  void close(blob* handle) override {
    call({operation::close, reinterpret_cast<std::uintptr_t>(handle)});
  }

 private:
  std::uint64_t call(const packet& request) const {
    request.send_to(socket_);
    packet answer;
    if (!answer.receive_from(socket_)) throw std::runtime_error("the server has gone");
    if (answer.what == operation::error) throw std::runtime_error(answer.bytes);
    return answer.number;
  }

  int socket_;
};

// Answers requests until the client closes its end.
inline void serve(int socket) {
  std::map<std::uint64_t, std::string> blobs;
  std::uint64_t last_ticket = 0x1000;
  for (packet request; request.receive_from(socket);) {
    packet answer{operation::reply};
    if (request.what == operation::open) {
      answer.number = ++last_ticket;
      blobs.try_emplace(answer.number);
    } else if (!blobs.contains(request.number)) {
      answer = {operation::error, 0, "no such blob"};
    } else if (request.what == operation::append) {
      answer.number = (blobs[request.number] += request.bytes).size();
    } else {
      blobs.erase(request.number);
    }
    answer.send_to(socket);
  }
}

}  // namespace rpc
