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

// One where this prompt parted from the last, as the next may too, and one near its end, for the next turn.
void Checkpoints::plan(size_t resumed, size_t shared, size_t prompt_size) {
  size_t latest = 0;
  for (size_t& position : held_) latest = std::max(latest, position = position <= resumed ? position : 0);
  const auto if_worthwhile = [&](size_t end, size_t before) {
    return end > resumed + before && end - before >= latest + kLeastGain ? latest = end - before : 0;
  };
  planned_[0] = shared + kUnsettledEnding < prompt_size ? if_worthwhile(shared, 1) : 0;
  planned_[1] = if_worthwhile(prompt_size, kUnsettledEnding);
}

int Checkpoints::take(size_t position) {
  if (held_.empty() || (position != planned_[0] && position != planned_[1])) return kNoCheckpoint;
  const auto earliest = std::min_element(held_.begin(), held_.end());
  *earliest = position;
  return earliest - held_.begin();
}

}  // namespace aiglab
