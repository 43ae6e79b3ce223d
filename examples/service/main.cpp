// A small Asio server on loopback, with its own clients. Each component has a logger, and a
// request's id follows its coroutine and the work that it posts to a pool.
//
//   service [THREADS [REQUESTS [wait]]]
//   SOTTO_LOG=warning,@store=info service 4 10
//
// With `wait` it starts only at Enter, so that you can first ask for one request's detail:
//
//   SOTTO_CONTROL=on service 4 1000 wait
//   sotto tail service 'off,[request=417]=debug'
#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <asio/read_until.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/write.hpp>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <sotto/asio.hpp>
#include <sotto/logger.hpp>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "store.hpp"

namespace {

using asio::use_awaitable;
using asio::ip::tcp;

// A coroutine's exception leaves io_context::run, and so ends the program.
void rethrow(const std::exception_ptr& error) {
  if (error) std::rethrow_exception(error);
}

asio::awaitable<std::string> read_line(tcp::socket& peer) {
  std::string line;
  const std::size_t size =
      co_await asio::async_read_until(peer, asio::dynamic_buffer(line, 256), '\n', use_awaitable);
  line.resize(size - 1);
  co_return line;
}

class server {
 public:
  explicit server(asio::io_context& io)
      : io_(io), acceptor_(io, {asio::ip::address_v4::loopback(), 0}) {}

  tcp::endpoint address() const { return acceptor_.local_endpoint(); }

  void finish() {
    pool_.join();
    const int plans = store_.plans_described();
    SOTTO_LOG_IF(TO(log_, INFO), plans != 0, "described {} plans", plans);
  }

  asio::awaitable<void> accept(int connections) {
    SOTTO_LOG(TO(log_, INFO), "listening").with("port", address().port());
    for (int i = 0; i < connections; ++i) {
      tcp::socket peer = co_await acceptor_.async_accept(use_awaitable);
      // A context_executor for each spawn gives each coroutine scopes of its own.
      asio::co_spawn(sotto::context_executor(io_.get_executor()),
                     serve(std::move(peer), log_.with("conn", i)), rethrow);
    }
  }

 private:
  asio::awaitable<void> serve(tcp::socket peer, sotto::logger log) {
    const std::string id = co_await read_line(peer);
    const sotto::scoped_field request("request", id);
    SOTTO_LOG(TO(log, INFO), "received {}", id);

    asio::post(pool_, sotto::with_context([this, id] { store_.look_up(id); }));

    asio::steady_timer backend(io_, std::chrono::milliseconds(1));
    co_await backend.async_wait(use_awaitable);
    SOTTO_LOG(TO(log, INFO), "waited for {}", id);

    const std::string reply = id + '\n';
    SOTTO_LOG(TO(log, DEBUG), "replying to {}", id).with("bytes", reply.size());
    co_await asio::async_write(peer, asio::buffer(reply), use_awaitable);
    SOTTO_LOG(TO(log, INFO), "answered {}", id);
  }

  asio::io_context& io_;
  tcp::acceptor acceptor_;
  sotto::logger log_{"server"};
  service::store store_{sotto::logger("store")};
  asio::thread_pool pool_{2};
};

// Makes requests, a connection for each, until none is left.
asio::awaitable<void> client(asio::io_context& io, tcp::endpoint address, std::atomic<int>& left) {
  for (int number = 0; (number = left.fetch_sub(1)) > 0;) {
    tcp::socket peer(io);
    co_await peer.async_connect(address, use_awaitable);
    const std::string id = std::to_string(number);
    const std::string request = id + '\n';
    co_await asio::async_write(peer, asio::buffer(request), use_awaitable);
    const std::string reply = co_await read_line(peer);
    SOTTO_CHECK_EQ(reply, id);
  }
}

int number_from(const char* text) { return static_cast<int>(std::strtol(text, nullptr, 10)); }

}  // namespace

int main(int argc, char** argv) try {
  const int threads = argc > 1 ? number_from(argv[1]) : 2;
  const int requests = argc > 2 ? number_from(argv[2]) : 3;
  if (threads < 1 || threads > 256 || requests < 1) {
    SOTTO_ERROR("usage: service [THREADS [REQUESTS [wait]]], with 1 to 256 threads");
    return 2;
  }

  if (argc > 3) {
    SOTTO_INFO("press Enter to start");
    std::getchar();
  }

  asio::io_context io;
  server service(io);
  std::atomic<int> left{requests};
  asio::co_spawn(io, service.accept(requests), rethrow);
  constexpr int clients = 50;
  for (int i = 0; i < clients; ++i)
    asio::co_spawn(io, client(io, service.address(), left), rethrow);

  std::vector<std::thread> running(static_cast<std::size_t>(threads));
  for (std::thread& each : running) each = std::thread([&io] { io.run(); });
  for (std::thread& each : running) each.join();
  service.finish();
} catch (const std::exception& error) {
  SOTTO_ERROR("{}", error.what());
  return 1;
}
