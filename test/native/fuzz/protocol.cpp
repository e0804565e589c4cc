// Any lines are either refused or obeyed. AIGLAB_FUZZ_MODEL names a small model.
#include "cli/protocol.h"

#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace aiglab;
  static const Model model = load_model(getenv("AIGLAB_FUZZ_MODEL"), {.is_wanted = true});
  Harness harness(model);
  for (std::string_view line : split({reinterpret_cast<const char*>(data), size}, "\n")) {
    obey(line, harness.scheduler, harness);
    harness.scheduler.step();
  }
  harness.finish();
  return 0;
}
