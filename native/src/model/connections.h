// Hyper-connections. The residual is several streams. A block reads a gated mean of them, and its result is added to
// each with a weight of that stream's own. Gates and weights are computed from the streams.
#pragma once

#include "model/batch.h"

namespace aiglab {

class Connections {
 public:
  Connections(const Model& model, Compute compute, const Scratch& scratch);

  // From `scratch.residual` to `scratch.staging`. It leaves the weights for `write` in `scratch.connection`.
  void read(const ConnectionWeights& weights, int rows) const;
  // From `scratch.branch` to `scratch.residual`.
  void write(int rows) const;

 private:
  const Model& model_;
  const Compute compute_;
  const Scratch& scratch_;
  const std::vector<float> ones_;  // [rank]
};

}  // namespace aiglab
