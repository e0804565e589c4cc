"""Writes native/src/kernels/codebooks.h from the tables that define the IQ2 and IQ3 weight types.

    pip install gguf && python scripts/codebooks.py
"""

from pathlib import Path

from gguf import quants

HEAD = """\
// Written by scripts/codebooks.py. Do not edit.
//
// An entry is a run of weights, each as the number of its magnitude: eight of 2 bits, or four of 4 bits. The low byte
// has the run's even weights, and the high byte its odd ones.
#pragma once

#include "kernels/lanes.h"

namespace aiglab {
namespace {

// clang-format off
"""
TAIL = """\
// clang-format on

}  // namespace
}  // namespace aiglab
"""
ENTRIES_A_LINE = 16


def packed(run, magnitudes):
    bits = 16 // len(run)
    return sum(magnitudes.index(weight) << (at % 2 * 8 + at // 2 * bits) for at, weight in enumerate(run))


def definition(name):
    kind = getattr(quants, name)
    kind.init_grid()
    entries = [f"{packed(run, kind.grid_map)}," for run in kind.grid.reshape(kind.grid_shape).tolist()]
    lines = [" ".join(entries[at : at + ENTRIES_A_LINE]) for at in range(0, len(entries), ENTRIES_A_LINE)]
    title = name.title().replace("_", "")
    magnitudes = ", ".join(map(str, kind.grid_map))
    body = "".join(f"    {line}\n" for line in lines)
    return f"constexpr Codebook<{len(entries)}> k{title}Codebook = {{{{\n{body}}}, {{{magnitudes}}}}};\n"


definitions = "\n".join(map(definition, ["IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S"]))
(Path(__file__).parent.parent / "native/src/kernels/codebooks.h").write_text(HEAD + definitions + TAIL)
