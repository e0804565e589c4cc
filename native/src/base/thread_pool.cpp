#include "base/thread_pool.h"

#include <sched.h>

#include "base/platform.h"
#include "base/text.h"

namespace aiglab {
namespace {

// A waiting thread spins for 100 microseconds or so, then offers its core to others for a few milliseconds, then
// sleeps.
constexpr int kSpins = 8192;
constexpr int kSpinsAndYields = kSpins + 8192;

// Tasks keep their working space on the stack, and a thread's default is small on macOS and musl.
constexpr size_t kStackBytes = 1 << 20;

void wait_a_moment(int attempt) {
  if (attempt < kSpins) {
    relax();
  } else {
    sched_yield();
  }
}

}  // namespace

ThreadPool::ThreadPool(int threads) : workers_(threads) {
  const auto start = [](void* argument) -> void* {
    Worker* worker = static_cast<Worker*>(argument);
    worker->pool->serve(worker - worker->pool->workers_.data());
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  int started = 1;
  for (; started < threads; started++) {
    workers_[started].pool = this;
    if (pthread_create(&workers_[started].thread, &attributes, start, &workers_[started]) != 0) break;
  }
  pthread_attr_destroy(&attributes);
  if (started == threads) return;
  workers_[started].pool = nullptr;
  stop();
  throw Refusal{"out_of_memory", format("The system allowed only %d of %d threads.", started, threads),
                "Ask for fewer with --threads."};
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping_ = true;
  announce();
  for (Worker& worker : workers_)
    if (worker.pool) pthread_join(worker.thread, nullptr);
}

void ThreadPool::announce() {
  round_++;
  if (sleepers_ == 0) return;
  pthread_mutex_lock(&mutex_);
  pthread_cond_broadcast(&wake_);
  pthread_mutex_unlock(&mutex_);
}

void ThreadPool::run(int count, const void* body, Call call) {
  const uint64_t threads = workers_.size();
  if (count <= 1 || threads == 1) {
    for (int task = 0; task < count; task++) call(body, task);
    return;
  }
  body_ = body;
  call_ = call;
  unfinished_.store(count, std::memory_order_relaxed);
  const auto first_of = [&](uint64_t worker) { return (count * worker + threads - 1) / threads; };
  for (uint64_t i = 0; i < threads; i++)
    workers_[i].tasks.store(first_of(i + 1) << 32 | first_of(i), std::memory_order_release);
  announce();
  work(0);
  for (int attempt = 0; unfinished_.load(std::memory_order_acquire) != 0; attempt += attempt < kSpins)
    wait_a_moment(attempt);
}

// The loop cannot end while we hold one of its tasks, so `call_` and `body_` are safe to read only after a claim.
void ThreadPool::work(size_t self) {
  int finished = 0;
  const size_t threads = workers_.size();
  for (size_t i = 0; i < threads; i++) {
    std::atomic<uint64_t>& tasks = workers_[(self + i) % threads].tasks;
    for (uint64_t seen = tasks.load(std::memory_order_relaxed); uint32_t(seen) < seen >> 32;) {
      // The owner takes one task from the front. A helper takes its share from the back, and also works forwards.
      const uint64_t next = uint32_t(seen), end = seen >> 32, count = i == 0 ? 1 : (end - next + threads - 1) / threads;
      const uint64_t first = i == 0 ? next : end - count, rest = i == 0 ? seen + 1 : first << 32 | next;
      if (!tasks.compare_exchange_weak(seen, rest, std::memory_order_acquire, std::memory_order_relaxed)) continue;
      for (uint64_t task = first; task < first + count; task++) call_(body_, task);
      finished += count;
      seen = rest;
    }
  }
  if (finished) unfinished_.fetch_sub(finished, std::memory_order_release);
}

void ThreadPool::serve(size_t self) {
  for (uint64_t seen = 0;; work(self)) {
    for (int attempt = 0; round_ == seen && attempt < kSpinsAndYields; attempt++) wait_a_moment(attempt);
    if (round_ == seen) {
      pthread_mutex_lock(&mutex_);
      sleepers_++;
      while (round_ == seen) pthread_cond_wait(&wake_, &mutex_);
      sleepers_--;
      pthread_mutex_unlock(&mutex_);
    }
    seen = round_;
    if (stopping_) return;
  }
}

}  // namespace aiglab
