// Persistent threads for loops that last microseconds.
//
// Each thread starts on its own run of neighbouring tasks, which keeps its reads sequential, and then helps with the
// others'. A loop ends when its tasks are done, not when every thread has shown up, so a thread that the system has
// put aside holds nobody back unless it is in the middle of a task.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <vector>

namespace aiglab {

class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool();

  // Calls body(task) for every task from 0 to count - 1, and returns when all are done. The caller works too.
  template <class Body>
  void for_each(int count, const Body& body) {
    run(count, &body, [](const void* body, int task) { (*static_cast<const Body*>(body))(task); });
  }

 private:
  using Call = void (*)(const void* body, int task);

  struct alignas(128) Worker {
    std::atomic<uint64_t> tasks{0};  // the end of its run in the high half, and the next task in the low
    ThreadPool* pool = nullptr;      // null unless a thread was started
    pthread_t thread;
  };

  void run(int count, const void* body, Call call);
  void work(size_t self);
  void serve(size_t self);
  void announce();
  void stop();

  std::vector<Worker> workers_;  // the first is the caller

  alignas(128) std::atomic<uint64_t> round_{0};
  const void* body_ = nullptr;
  Call call_ = nullptr;
  std::atomic<bool> stopping_{false};

  alignas(128) std::atomic<int> unfinished_{0};

  alignas(128) std::atomic<int> sleepers_{0};
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t wake_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace aiglab
