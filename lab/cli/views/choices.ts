import type { ComparisonTable } from '../../report/compare/compare.ts';
import { type Advice, adviceOf } from '../../report/configurations/advice.ts';
import { markdownList, markdownText } from '../../report/tables.ts';
import { oneLine, prose, styled, widthOf } from '../terminal.ts';
import { labelled, WIDEST } from './labelled.ts';
import { UNBEATEN_MARK } from './sheet.ts';

const TITLE = 'Nothing else beats';
const MOST_BEATEN_LISTED = 12;

function beatenItems({ beaten }: Advice): string[] {
  const rest = beaten.length - MOST_BEATEN_LISTED;
  const items = beaten.slice(0, MOST_BEATEN_LISTED).map(([label, why]) => oneLine(`${label} is ${why}`));
  return rest > 0 ? [...items, `And ${rest} more, which --json has.`] : items;
}

/** How a comparison ends: what is beaten, and then what is left to choose from. */
export function choicesView(comparison: ComparisonTable): string {
  const advice = adviceOf(comparison);
  const width = Math.min(WIDEST, widthOf());
  const choices = advice.unbeaten.flatMap(([label, why]) => [
    `${styled('green', UNBEATEN_MARK)} ${styled('bold', prose(oneLine(label), { indent: '  ', width }).slice(2))}`,
    prose(oneLine(why), { indent: '  ', width }),
  ]);
  return [
    [...labelled('Beaten', beatenItems(advice)), ...labelled('Choices', advice.notes)].join('\n'),
    choices.length > 0 && [styled('bold', TITLE), ...choices].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function choicesMarkdown(comparison: ComparisonTable): string[] {
  const advice = adviceOf(comparison);
  const choices = advice.unbeaten.map(([label, why]) => `- **${markdownText(label)}**: ${markdownText(why)}`);
  return [
    ...(advice.beaten.length > 0 ? [`Beaten:\n\n${markdownList(beatenItems(advice))}`] : []),
    ...advice.notes.map(markdownText),
    ...(choices.length > 0 ? [`${TITLE}:\n\n${choices.join('\n')}`] : []),
  ];
}
