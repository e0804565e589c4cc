// A profile says how many tokens chose each expert. It is text: a line that names the model, then a line for each
// layer.
#pragma once

#include "model/model.h"

namespace aiglab {

// The share of its layer's tokens that chose each expert. Refuses a profile of another model.
std::vector<float> read_profile(const std::string& path, const Model& model);

// The file appears whole or not at all.
void write_profile(const std::string& path, const Model& model, std::span<const uint64_t> choices);
// Refuses now what `write_profile` would refuse after a long run.
void check_profile_place(const std::string& path);

}  // namespace aiglab
