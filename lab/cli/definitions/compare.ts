import { type Command, Option } from 'commander';
import { choiceOption, collect, EXTRACTS_OUT, formatOption, withJson } from '../flags.ts';
import { invoke } from '../invoke.ts';
import { addCommand } from '../usage.ts';

const BY = ['--by <label>', 'name the results in a history by this label (default: their run ids)'] as const;
const FILTER = ['--filter <field=text>', 'keep rows whose field holds the text; != drops them (repeatable)'] as const;

function withSelection(command: Command): Command {
  return command
    .addOption(
      new Option(
        '--vary <field>',
        'give ratios along this, in place of each axis that differs: date, a setting, a label or one of these axes',
      )
        .choices(['model', 'quantization', 'runtime', 'hardware'])
        // The other fields are known only once the results are read.
        .argParser((name) => name),
    )
    .option('--show <field>', 'add a column: date, runtime_version, a setting or a label (repeatable)', collect)
    .option(...BY)
    .option('--baseline <name>', 'a value on that axis, a variant, a run id or a path (default: the first result)')
    .option('--metric <id>', 'the metric of the ratio: decode, prefill, ttft, memory or any metric id')
    .option(...FILTER, collect)
    .option('--policy <file>', 'leave out what this policy refuses')
    .option('--group <field>', 'keep rows together by case, hardware, runtime, model, another field or none', 'case')
    .option('--sort <key>', 'sort each group by a metric, best first, or by ratio, tasks or a field');
}

export function defineComparisons(program: Command): void {
  withSelection(
    addCommand(program, 'compare', {
      summary: 'set results side by side',
      description: 'Verifies results, and sets them side by side, with ratios along what differs.',
      examples: ['compare extracts', 'compare mine theirs.tgz --vary hardware'],
    }).argument('<paths...>', 'extracts, runs, experiments, archives, or folders of them'),
  )
    .addOption(formatOption())
    .addOption(
      choiceOption('--view <rows>', 'what a row stands for (default: cases in CSV, and else what reads best)', [
        'configurations',
        'cases',
        'steps',
      ]),
    )
    .action((paths, options) =>
      invoke(withJson(options), async (context) =>
        (await import('../commands/compare.ts')).compareCommand(paths, options, context),
      ),
    );

  withSelection(
    addCommand(program, 'report', {
      summary: 'write a comparison as one HTML file',
      examples: ['report extracts --out report.html'],
    }).argument('<paths...>', 'extracts, runs, experiments, archives, or folders of them'),
  )
    .option('--out <file>', 'the file to write', 'report.html')
    .option('--title <text>', 'a title to stand above the answer')
    .action((paths, options) =>
      invoke(options, async (context) =>
        (await import('../commands/report.ts')).reportCommand(paths, options, context),
      ),
    );

  withSelection(
    addCommand(program, 'chart', {
      summary: 'draw a comparison as SVG or PNG, for a post',
      examples: ['chart extracts --out summary.png'],
    }).argument('<paths...>', 'extracts, runs, experiments, archives, or folders of them'),
  )
    .option('--chart <name>', 'a name from --list; the summary has the answer and up to four charts', 'summary')
    .option('--list', 'name the charts that these results have, and write nothing')
    .option('--out <file>', 'the file to write, ending in .svg or .png (default: NAME.svg)')
    .option('--title <text>', 'a title to stand above it')
    .addOption(choiceOption('--theme <theme>', 'its colours', ['light', 'dark']).default('light'))
    .action((paths, options) =>
      invoke(options, async (context) => (await import('../commands/chart.ts')).chartCommand(paths, options, context)),
    );

  addCommand(program, 'history', {
    summary: 'draw results over time, and find where they changed',
    examples: ['history extracts --by commit'],
  })
    .argument('<paths...>', 'extracts, runs, experiments, archives, or folders of them')
    .option(...BY)
    .option('--metric <id>', 'follow only this metric: decode, prefill, ttft, memory or any metric id')
    .option(...FILTER, collect)
    .action((paths, options) =>
      invoke(options, async (context) =>
        (await import('../commands/history.ts')).historyCommand(paths, options, context),
      ),
    );

  addCommand(program, 'import', {
    summary: "read other tools' results, marked as unverified",
    examples: ['import llama-bench.json'],
  })
    .argument('<files...>', "another benchmark's output, such as llama-bench's")
    .option(...EXTRACTS_OUT)
    .action((files, options) =>
      invoke(options, async (context) =>
        (await import('../commands/import.ts')).importCommand(files, options, context),
      ),
    );
}
