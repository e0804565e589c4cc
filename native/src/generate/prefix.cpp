#include "generate/prefix.h"

#include <algorithm>

#include "model/batch.h"

namespace aiglab {
namespace {

// A chat template rewrites the last few tokens of a prompt once that turn is history.
constexpr size_t kUnsettledEnding = 8;
// To read fewer tokens again costs less than to give up another checkpoint.
constexpr size_t kLeastGain = 16;

}  // namespace

size_t Checkpoints::resume_point(size_t cached, size_t shared) const {
  size_t latest = cached < shared ? cached : 0;
  for (size_t position : held_)
    if (position < shared) latest = std::max(latest, position);
  return latest;
}

int Checkpoints::holder_of(size_t position) const {
  const auto found = std::find(held_.begin(), held_.end(), position);
  return position && found != held_.end() ? found - held_.begin() : kNoCheckpoint;
}

void Checkpoints::plan(size_t resumed, size_t shared, size_t prompt_size) {
  // A prompt that parts any later, within the last answer, is a next turn and no fork.
  const bool forks = shared <= std::max(held_[0], held_[1]) && shared + kUnsettledEnding < prompt_size;
  for (size_t& position : held_)
    if (position > resumed) position = 0;
  // The last prompt may have been the start that the following ones all share.
  if (!held_[fork_]) std::swap(fork_, end_);

  size_t latest = std::max(held_[0], held_[1]);
  const auto if_worthwhile = [&](size_t end, size_t before) {
    if (end <= resumed + before || end - before < latest + kLeastGain) return size_t(0);
    return latest = end - before;
  };
  planned_[fork_] = forks ? if_worthwhile(shared, 1) : 0;
  planned_[end_] = if_worthwhile(prompt_size, kUnsettledEnding);
}

int Checkpoints::take(size_t position) {
  for (int index = 0; index < kCount; index++) {
    if (planned_[index] != position) continue;
    held_[index] = position;
    return index;
  }
  return kNoCheckpoint;
}

}  // namespace aiglab
