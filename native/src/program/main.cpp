#include <cstdio>
#include <new>

#include "cli/engine.h"
#include "cli/protocol.h"

int main(int count, char** arguments) {
  using namespace aiglab;
  const std::span<char* const> flags(arguments + 1, count - 1);
  const auto refuse = [&](const Refusal& refusal) {
    for (std::string_view flag : flags)
      if (flag == "--resident") Replies().on_refused(kEngineItself, refusal);
    log(refusal.message + " " + refusal.remedy);
    return refusal.exit_code();
  };
  try {
    const Options options = parse_options(flags);
    if (options.help) {
      fputs(kHelp, stdout);
    } else if (options.resident) {
      run_resident(options);
    } else {
      run_one_shot(options);
    }
    return 0;
  } catch (const Refusal& refusal) {
    return refuse(refusal);
  } catch (const std::bad_alloc&) {
    return refuse({"out_of_memory", "The system has no more memory to give.", "Choose a smaller model or context."});
  }
}
