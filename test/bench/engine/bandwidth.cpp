// An engine that computes nothing: for each token it only reads as many bytes as a model has weights.
// Usage: bandwidth BYTES THREADS TOKENS
#include <sys/mman.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

typedef uint64_t Line __attribute__((vector_size(64)));

int main(int, char** arguments) {
  const size_t bytes = atoll(arguments[1]), threads = atoi(arguments[2]), tokens = atoi(arguments[3]);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (memory == MAP_FAILED) return 3;
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  memset(memory, 1, bytes);

  const size_t share = bytes / sizeof(Line) / threads;
  const auto read = [&](const Line* lines) {
    for (size_t token = 0; token < tokens; token++) {
      Line sum{};
      for (size_t i = 0; i < share; i++) {
        __builtin_prefetch(lines + i + 64);
        sum += lines[i];
      }
      __asm__ volatile("" : : "m"(sum) : "memory");
    }
  };
  const auto started = std::chrono::steady_clock::now();
  std::vector<std::thread> readers;
  for (size_t i = 0; i < threads; i++) readers.emplace_back(read, static_cast<const Line*>(memory) + i * share);
  for (std::thread& reader : readers) reader.join();
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - started;
  printf("BANDWIDTH_RESULT decode_tokens=%zu decode_ms=%.3f\n", tokens, elapsed.count());
}
