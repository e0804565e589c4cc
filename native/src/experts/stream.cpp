#include "experts/stream.h"

#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <system_error>

namespace aiglab {

ExpertStream::ExpertStream(Model& model, const ArenaLayout& layout, const StreamSettings& settings)
    : model_(model),
      layout_(layout),
      settings_(settings),
      most_in_transit_(std::clamp(layout.slots / 2, 1, 2 * model.experts.used)),
      arena_(model, layout),
      entries_(model.layers.size() * model.experts.count) {
  for (OpenFile& file : model.files) {
    settings_.direct = settings_.direct && file.read_directly();
    is_locked_ &= file.keep_only(model.dense_weights);
  }
  for (std::vector<int>* list : {&demands_.experts, &read_aheads_.experts, &arrived_, &present_})
    list->reserve(model.experts.count);
  taken_.reserve(model.experts.used);
  try {
    for (int i = 0; i < settings.io_threads; i++) threads_.emplace_back(&ExpertStream::serve, this);
  } catch (const std::system_error&) {
    stop();
    throw Refusal{"out_of_memory", format("The system allowed only %zu I/O threads.", threads_.size()),
                  "Ask for fewer with --io-threads."};
  }
}

void ExpertStream::stop() {
  Lock lock(mutex_);
  is_stopping_ = true;
  has_work_.notify_all();
  lock.unlock();
  for (std::thread& thread : threads_) thread.join();
}

ExpertCounts ExpertStream::fill(std::span<const float> shares) {
  std::vector<int> ranked(shares.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::stable_sort(ranked.begin(), ranked.end(), [&](int a, int b) { return shares[a] > shares[b]; });
  std::vector<ArenaLayout::SizeClass> room = layout_.classes;
  std::vector<Use> chosen;
  for (int expert : ranked) {
    arena_.presume_use(expert, shares[expert]);
    if (shares[expert] > 0 && room[layout_.class_of_layer[expert / model_.experts.count]].slots-- > 0)
      chosen.push_back({expert, 0});
  }
  want(chosen);
  while (!take().empty()) continue;
  return end_pass();
}

void ExpertStream::want(std::span<const Use> uses) {
  const Lock lock(mutex_);
  demands_.clear();
  for (const auto [expert, weight] : uses) {
    Entry& entry = entries_[expert];
    if (std::exchange(entry.is_expected, false)) {
      counts_.read_ahead_hits++;
      counts_.late_read_aheads += entry.unread > 0;
    } else if (arena_.holds(expert)) {
      counts_.hits++;
    } else {
      counts_.misses++;
      demands_.experts.push_back(expert);
    }
    if (arena_.holds(expert) && entry.unread == 0) (entry.is_in_transit ? arrived_ : present_).push_back(expert);
    entry.is_wanted = true;
    arena_.pin(expert, true);
    arena_.note_use(expert, weight);
  }
  counts_.lookups += untaken_ = uses.size();
  retire_read_aheads();
  if (demands_.waiting()) has_work_.notify_one();
}

void ExpertStream::expect(std::span<const int> likeliest_first) {
  const Lock lock(mutex_);
  for (int expert : likeliest_first)
    if (!arena_.holds(expert)) read_aheads_.experts.push_back(expert);
  counts_.read_aheads += read_aheads_.waiting();
  if (read_aheads_.waiting()) has_work_.notify_one();
}

void ExpertStream::retire_read_aheads() {
  for (int expert : std::span(read_aheads_.experts).first(read_aheads_.next)) {
    counts_.unused_read_aheads += std::exchange(entries_[expert].is_expected, false);
    settle(expert);
  }
  counts_.dropped_read_aheads += read_aheads_.waiting();
  read_aheads_.clear();
}

// Once nothing has a claim on an expert, its slot may be given to another.
void ExpertStream::settle(int expert) {
  Entry& entry = entries_[expert];
  if (entry.is_wanted || entry.is_expected || entry.unread > 0) return;
  arena_.pin(expert, false);
  in_transit_ -= std::exchange(entry.is_in_transit, false);
  if (demands_.waiting() || read_aheads_.waiting()) has_work_.notify_one();
}

std::span<const ReadyExpert> ExpertStream::take() {
  Lock lock(mutex_);
  for (const ReadyExpert& used : taken_) {
    entries_[used.expert].is_wanted = false;
    settle(used.expert);
  }
  taken_.clear();
  const double started_ms = monotonic_ms();
  const auto has_news = [&] { return untaken_ == 0 || failure_ || !arrived_.empty() || !present_.empty(); };
  if (!has_news()) {
    has_news_.wait(lock, has_news);
    counts_.wait_us += 1e3 * (monotonic_ms() - started_ms);
  }
  if (failure_) drain(lock);

  // Those in transit go first, and only some at a time, so that the disk has slots to fill meanwhile.
  for (std::vector<int>* ready : {&arrived_, &present_}) {
    for (; !ready->empty() && int(taken_.size()) < model_.experts.used; ready->pop_back(), untaken_--) {
      ReadyExpert& next = taken_.emplace_back(ReadyExpert{ready->back(), {}});
      // A mapping starts on a sector, so an address tells where in its sector a matrix begins.
      for (int i = 0; i < kExpertMatrices; i++)
        next.matrices[i] = arena_.sectors(next.expert, i) + uintptr_t(bytes_of(next.expert, i).data()) % kSector;
    }
  }
  return taken_;
}

ExpertCounts ExpertStream::end_pass() {
  Lock lock(mutex_);
  drain(lock);
  arena_.end_pass();
  counts_.passes = 1;
  return std::exchange(counts_, {});
}

// Waits until no thread is reading. After a failure nothing in the arena is trusted, and the next pass starts afresh.
void ExpertStream::drain(Lock& lock) {
  demands_.clear();
  retire_read_aheads();
  if (unread_ > 0) {
    const double started_ms = monotonic_ms();
    has_news_.wait(lock, [&] { return unread_ == 0; });
    counts_.wait_us += 1e3 * (monotonic_ms() - started_ms);
  }
  if (!failure_) return;
  arena_.clear();
  std::fill(entries_.begin(), entries_.end(), Entry{});
  arrived_.clear();
  present_.clear();
  untaken_ = in_transit_ = 0;
  counts_ = {};
  throw *std::exchange(failure_, std::nullopt);
}

std::span<const uint8_t> ExpertStream::bytes_of(int expert, int matrix) const {
  return model_.layers[expert / model_.experts.count].mixture.bytes_of(expert % model_.experts.count, matrix);
}

void ExpertStream::serve() {
  Lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return is_stopping_ || next_matrix_ < kExpertMatrices || begin_expert(); });
    if (is_stopping_) return;
    const int matrix = next_matrix_++;
    if (next_matrix_ < kExpertMatrices || demands_.waiting() || read_aheads_.waiting()) has_work_.notify_one();
    read(current_, matrix, lock);
  }
}

bool ExpertStream::begin_expert() {
  Queue& queue = demands_.waiting() ? demands_ : read_aheads_;
  if (!queue.waiting() || in_transit_ == most_in_transit_ || !arena_.admit(queue.experts[queue.next])) return false;
  current_ = queue.experts[queue.next++];
  next_matrix_ = 0;
  arena_.pin(current_, true);
  entries_[current_] = {.is_wanted = &queue == &demands_,
                        .is_expected = &queue == &read_aheads_,
                        .is_in_transit = true,
                        .unread = kExpertMatrices};
  in_transit_++;
  unread_ += kExpertMatrices;
  return true;
}

void ExpertStream::read(int expert, int matrix, Lock& lock) {
  const std::span<const uint8_t> part = bytes_of(expert, matrix);
  uint8_t* const sectors = arena_.sectors(expert, matrix);
  const uint64_t scrambled = ++counts_.reads * 0x9e3779b97f4a7c15 >> 32;
  lock.unlock();
  size_t bytes = 0;
  std::optional<Refusal> failure;
  try {
    if (settings_.read_delay_us) usleep(scrambled % settings_.read_delay_us);
    bytes = model_.file_of(part.data())->read(part, sectors);
  } catch (const Refusal& refusal) {
    failure = refusal;
  }
  lock.lock();
  if (failure) failure_ = failure;
  counts_.bytes += bytes;
  unread_--;
  if (--entries_[expert].unread > 0) return;
  if (entries_[expert].is_wanted) arrived_.push_back(expert);
  settle(expert);
  has_news_.notify_one();
}

}  // namespace aiglab
