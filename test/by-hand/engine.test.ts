import { CHECKPOINTS, compareArchitectures, SHAPES } from '../real/engine/architectures.ts';

// The llama.cpp of the other suites is too old for Q2_0.
compareArchitectures('llama1', CHECKPOINTS, [...SHAPES, ['tiny', 'Q2_0', 'Q2_0']]);
