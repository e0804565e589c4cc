// Brings experts from the file into the arena, on threads of its own.
//
// For each layer the forward pass says what it wants, and perhaps what it expects the next layer to want, and then
// takes experts in whatever order they arrive. A read-ahead begins only when every wanted expert has a slot, so one
// slot of each size is enough to make progress.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "experts/arena.h"
#include "experts/stream_data.h"

namespace aiglab {

class ExpertStream {
 public:
  // From now on the model's dense weights are memory of our own, and its experts are not mapped.
  ExpertStream(Model& model, const ArenaLayout& layout, const StreamSettings& settings);
  ~ExpertStream() { stop(); }

  // Reads the experts that the largest `shares` of tokens chose, as many as fit.
  ExpertCounts fill(std::span<const float> shares);

  void want(std::span<const Use> uses);
  void expect(std::span<const int> likeliest_first);
  // Some wanted experts, valid until the next call, or none once all were taken. Refuses if a read has failed.
  std::span<const ReadyExpert> take();
  // Waits for the last reads, so that the counts are whole.
  ExpertCounts end_pass();

  const StreamSettings& settings() const { return settings_; }
  const char* io_mode() const { return settings_.direct ? "direct" : "buffered"; }
  bool has_locked_dense_weights() const { return is_locked_; }

 private:
  struct Entry {
    bool is_wanted = false, is_expected = false, is_in_transit = false;
    int unread = 0;  // matrices
  };
  struct Queue {
    std::vector<int> experts;
    size_t next = 0;

    size_t waiting() const { return experts.size() - next; }
    void clear() { experts.resize(next = 0); }
  };
  using Lock = std::unique_lock<std::mutex>;

  std::span<const uint8_t> bytes_of(int expert, int matrix) const;
  void serve();
  bool begin_expert();
  void read(int expert, int matrix, Lock& lock);
  void settle(int expert);
  void retire_read_aheads();
  void drain(Lock& lock);
  void stop();

  const Model& model_;
  const ArenaLayout layout_;
  StreamSettings settings_;
  bool is_locked_ = true;
  // Experts that are being read, or were and are not yet used. A prompt passes through so many slots, and no more.
  const int most_in_transit_;
  std::vector<ReadyExpert> taken_;
  std::vector<std::thread> threads_;

  std::mutex mutex_;  // guards all below
  std::condition_variable has_work_, has_news_;
  Arena arena_;
  std::vector<Entry> entries_;
  Queue demands_, read_aheads_;
  std::vector<int> arrived_, present_;  // wanted and ready: in transit, or held from before
  int untaken_ = 0, in_transit_ = 0, unread_ = 0;
  int current_ = 0, next_matrix_ = kExpertMatrices;  // threads share an expert's matrices
  ExpertCounts counts_;
  std::optional<Refusal> failure_;
  bool is_stopping_ = false;
};

}  // namespace aiglab
