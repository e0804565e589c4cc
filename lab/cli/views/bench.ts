import { count } from '../../base/phrases.ts';
import type { BenchOutline, BenchResult } from '../../library/index.ts';
import { depthText } from '../../report/numbers.ts';
import { commandLine, resumeCommandLine } from '../command-line.ts';
import { formatDuration } from '../progress.ts';
import { table } from '../table.ts';
import { prose } from '../terminal.ts';
import { labelled } from './labelled.ts';
import { cellErrorLines, obstacleLines } from './obstacles.ts';

function estimateText({ estimated_s, configurations }: BenchOutline, reference: string | undefined): string {
  if (estimated_s === null) return 'unknown, as nothing is left to measure or no trial request succeeded.';
  const untried = configurations.filter((own) => own.depths.length > 0 && own.estimated_s === null).length;
  const besides = [untried > 0 && count(untried, 'configuration'), reference && 'quality']
    .filter(Boolean)
    .join(' and ');
  return `about ${formatDuration(estimated_s)}${besides && `, not counting ${besides}`}. Ctrl-C keeps what is done, and --resume goes on.`;
}

/** What a bench will do, for before it starts. */
export function outlineLines(
  outline: BenchOutline,
  { isDry = false, reference }: { isDry?: boolean; reference?: string },
): string[] {
  const { suite, configurations, cannot_run } = outline;
  const places = configurations.flatMap(({ model, quantization: quant, runtime }) =>
    outline.depths.map((depth) => ({ model, quant, runtime, depth })),
  );
  const able = configurations.filter(({ depths }) => depths.length > 0).length;
  const rows = configurations.map(({ model, quantization, runtime, depths, estimated_s }) => [
    [model, quantization].filter(Boolean).join(' '),
    runtime,
    depths.map(depthText).join(', ') || 'cannot run',
    estimated_s === null ? '' : formatDuration(estimated_s),
  ]);
  const title = `Suite ${suite.id} ${suite.version} on ${count(able, 'configuration')}: after each depth, 512 tokens are read and 128 written.`;
  return [
    prose(title),
    '',
    table([['model', 'runtime', 'depths', isDry ? '' : 'time'], ...rows], {
      indent: '  ',
      headings: 1,
      rightAligned: [3],
    }),
    '',
    ...obstacleLines(cannot_run, places),
    ...(isDry
      ? labelled('Estimate', [
          'A real bench first tries each configuration, which gives the time and shows what a runtime cannot load. Nothing was run.',
        ])
      : labelled('Estimate', [estimateText(outline, reference)])),
  ];
}

/** What went wrong on the way, where the files are, and what to do with them. */
export function benchFooter({ status, folder, runFolder, qualityFolders, errors }: BenchResult): string[] {
  const folders = [folder, ...qualityFolders];
  const next = [commandLine('report', ...folders), commandLine('chart', ...folders, '--out', 'summary.png')];
  return [
    ...cellErrorLines(errors),
    ...labelled('Private', [runFolder], { wraps: false }),
    ...labelled('Public', folders, { wraps: false }),
    ...labelled('Next', status === 'completed' ? next : [resumeCommandLine()], { wraps: false }),
  ];
}
