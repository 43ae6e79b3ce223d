// A toy compiler that is slow, and one of whose workers may hang. It forks a worker for each model,
// and each worker compiles the model's functions on two threads. Spans show where the time goes:
//
//   SOTTO_RECORD=debug SOTTO_RECORD_FILE=run/%p.sotto compiler bert resnet
//   sotto spans run
//
// The model "cyclic" sends one pass into an endless loop. After 2 s its worker is killed, and
// `sotto threads` shows where it was.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <random>
#include <sotto/context.hpp>
#include <sotto/span.hpp>
#include <string>
#include <thread>
#include <vector>

namespace {

struct node {
  bool is_constant;
  bool is_copy;
  std::size_t input;  // an earlier node, in a sound model
};
using graph = std::vector<node>;

graph parse(const std::string& model, std::size_t function) {
  SOTTO_SPAN(DEBUG, "parse");
  std::minstd_rand random(static_cast<unsigned>(std::hash<std::string>()(model) + function));
  graph nodes{{true, false, 0}};
  for (const std::size_t size = 8'000 + random() % 8'000; nodes.size() < size;)
    nodes.push_back({random() % 8 == 0, random() % 4 == 0, random() % nodes.size()});
  if (model == "cyclic" && function == 1) nodes.back() = {false, true, nodes.size() - 1};
  return nodes;
}

void fold(graph& nodes) {
  SOTTO_SPAN(DEBUG, "fold");
  for (node& each : nodes) each.is_constant = each.is_constant || nodes[each.input].is_constant;
}

// It follows chains of copies, and so never ends if one leads back to itself.
void forward_copies(graph& nodes) {
  SOTTO_SPAN(DEBUG, "forward copies");
  for (node& each : nodes) {
    while (nodes[each.input].is_copy) {
      each.input = nodes[each.input].input;
      if (&each == &nodes.back()) SOTTO_LOG(DEBUG, "the result is a copy of node {}", each.input);
    }
  }
}

// This is the slow pass: it counts a node's users by going through all the nodes.
std::size_t fuse(const graph& nodes) {
  SOTTO_SPAN(DEBUG, "fuse").with("nodes", nodes.size());
  std::size_t fused = 0;
  for (std::size_t candidate = nodes.size() - 40; candidate < nodes.size(); ++candidate) {
    std::size_t users = 0;
    for (const node& each : nodes) users += each.input == nodes[candidate].input ? 1U : 0U;
    fused += users == 1 ? 1U : 0U;
  }
  return fused;
}

void compile_function(const std::string& model, std::size_t function) {
  SOTTO_SPAN(DEBUG, "function {}", function);
  graph nodes = parse(model, function);
  SOTTO_SPAN(DEBUG, "optimise");
  fold(nodes);
  forward_copies(nodes);
  const std::size_t fused = fuse(nodes);
  SOTTO_LOG(DEBUG, "fused {} nodes", fused);
}

void name_this_thread([[maybe_unused]] const std::string& name) {
#ifdef __linux__
  pthread_setname_np(pthread_self(), name.c_str());
#endif
}

void compile_model(const std::string& model) {
  const sotto::scoped_field field("model", model);
  SOTTO_SPAN(DEBUG, "compile {}", model);
  const auto compile_half = [&model](std::size_t first) {
    for (std::size_t function = first; function < 4; function += 2)
      compile_function(model, function);
  };
  std::thread helper(sotto::with_context([&] {
    name_this_thread("helper");
    compile_half(1);
  }));
  compile_half(0);
  helper.join();
}

// Returns false if the worker had to be killed.
bool wait_for(pid_t worker, std::chrono::steady_clock::time_point deadline) {
  while (waitpid(worker, nullptr, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(worker, SIGKILL);
      waitpid(worker, nullptr, 0);
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> models(argv + 1, argv + argc);
  SOTTO_SPAN(DEBUG, "build").with("models", models.size());
  std::vector<pid_t> workers;
  for (const std::string& model : models) {
    workers.push_back(fork());
    SOTTO_PCHECK(workers.back() >= 0, "cannot start a worker");
    if (workers.back() != 0) continue;
    compile_model(model);
    return 0;
  }
  int status = 0;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (wait_for(workers[i], deadline)) continue;
    SOTTO_ERROR("killed the worker for {}, which took too long", models[i])
        .with("worker", workers[i]);
    status = 1;
  }
  return status;
}
