#include "experts/arena.h"

#include <algorithm>
#include <utility>

namespace aiglab {
namespace {

// What an expert keeps of its heat from one generated token to the next: half, after 69.
constexpr float kCooling = 0.99f;

// A GGUF aligns to 32 bytes, so a matrix may begin anywhere in its first sector.
size_t room_for(const Layer& layer, int matrices) {
  size_t bytes = 0;
  for (int i = 0; i < matrices; i++)
    bytes += (layer.mixture.first_expert[i].bytes().size() + kSector - 1) / kSector * kSector + kSector;
  return bytes;
}

}  // namespace

ArenaLayout::ArenaLayout(const Model& model, uint64_t budget) {
  uint64_t least = 0, most = 0;
  for (const Layer& layer : model.layers) {
    const size_t size = room_for(layer, kExpertMatrices);
    size_t index = 0;
    while (index < classes.size() && classes[index].slot_bytes != size) index++;
    if (index == classes.size()) {
      classes.push_back({size, 0, 0});
      least += size;
    }
    classes[index].experts += model.experts.count;
    class_of_layer.push_back(index);
    most += size * model.experts.count;
  }
  const double share = budget >= most ? 1 : budget <= least ? 0 : double(budget - least) / (most - least);
  for (SizeClass& each : classes) {
    each.slots = 1 + int(share * (each.experts - 1));
    slots += each.slots;
    bytes += each.slots * each.slot_bytes;
  }
}

Arena::Arena(const Model& model, const ArenaLayout& layout)
    : model_(model),
      class_of_layer_(layout.class_of_layer),
      memory_(Mapping::of_zeros(layout.bytes)),
      experts_(model.layers.size() * model.experts.count) {
  memory_.make_resident();
  uint8_t* next = memory_.bytes().data();
  for (const ArenaLayout::SizeClass& each : layout.classes) {
    slots_.emplace_back();
    for (int i = 0; i < each.slots; i++, next += each.slot_bytes) slots_.back().push_back({next});
  }
}

uint8_t* Arena::sectors(int expert, int matrix) const {
  const Layer& layer = model_.layers[expert / model_.experts.count];
  return slots_[class_of(expert)][experts_[expert].slot].memory + room_for(layer, matrix);
}

// Layers come round in a cycle, so of equally warm experts the one that came last is the one needed last.
bool Arena::admit(int expert) {
  std::vector<Slot>& slots = slots_[class_of(expert)];
  const auto worth = [&](const Slot& slot) {
    return std::pair(slot.expert == kNone ? -1 : experts_[slot.expert].heat, ~slot.filled_at);
  };
  Slot* coldest = nullptr;
  for (Slot& slot : slots) {
    if (slot.expert != kNone && experts_[slot.expert].is_pinned) continue;
    if (!coldest || worth(slot) < worth(*coldest)) coldest = &slot;
  }
  if (!coldest) return false;
  if (coldest->expert != kNone) experts_[coldest->expert].slot = kNone;
  *coldest = {coldest->memory, expert, ++fills_};
  experts_[expert].slot = coldest - slots.data();
  return true;
}

void Arena::clear() {
  for (std::vector<Slot>& slots : slots_)
    for (Slot& slot : slots) slot = {slot.memory};
  for (Expert& expert : experts_) expert = {.heat = expert.heat};
}

// A use counts in full only once the pass is over. Otherwise the experts of the layers to come would always look colder
// than those just used, and an arena smaller than one token's experts would never hit.
void Arena::note_use(int expert, float weight) {
  experts_[expert].use_in_pass = weight;
  experts_[expert].heat = std::max(experts_[expert].heat, std::min(weight, 1.f) / 2);
  has_generated_ |= weight >= 1;
}

void Arena::presume_use(int expert, float share) { experts_[expert].heat = share / (1 - kCooling); }

void Arena::end_pass() {
  const float kept = std::exchange(has_generated_, false) ? kCooling : 1;
  for (Expert& expert : experts_)
    expert.heat = (expert.heat < 1e-20f ? 0 : expert.heat * kept) + std::exchange(expert.use_in_pass, 0);
}

}  // namespace aiglab
