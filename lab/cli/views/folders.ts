import { commandLine, resumeCommandLine } from '../command-line.ts';
import { labelled } from './labelled.ts';

/** How a measurement's output ends: where its files are, and the command that goes on from there. */
export function foldersAndNext(
  { runFolder, folder }: { runFolder: string; folder: string },
  isOver: boolean,
): string[] {
  return [
    '',
    ...labelled('Private', [runFolder], { wraps: false }),
    ...labelled('Public', [folder], { wraps: false }),
    ...labelled('Next', [isOver ? commandLine('verify', folder) : resumeCommandLine()], { wraps: false }),
  ];
}
