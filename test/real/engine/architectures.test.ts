import { CHECKPOINTS, compareArchitectures, SHAPES } from './architectures.ts';

compareArchitectures('llama', CHECKPOINTS, SHAPES);
