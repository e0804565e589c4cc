// The lines that a run and a load test share.
import { count, joined } from '../../base/phrases.ts';
import { CHECK_MEANINGS, CHECK_NAMES } from '../../record/checks.ts';
import type { Analysis, PublicRecord } from '../../record/generated/detail.ts';
import { prose, styled } from '../terminal.ts';

/** The model on its runtime, and the machine. */
export function subjectLines(
  { model, runtime, placement }: PublicRecord['identity'],
  hardware: string | null,
  os: string | null,
): string[] {
  const weights = joined([model.name ?? model.ref ?? 'unnamed model', model.quantization]);
  const how = joined(
    [
      runtime.backend,
      runtime.threads !== null && count(runtime.threads, 'thread'),
      runtime.draft && `${runtime.draft.kind} drafts`,
    ],
    ', ',
  );
  const machine =
    joined(
      [
        hardware ?? 'unknown hardware',
        os,
        placement.where === 'declared' && 'as declared',
        placement.where !== 'local' &&
          placement.round_trip_ms !== null &&
          `${placement.round_trip_ms.toFixed(1)} ms away`,
      ],
      ', ',
    ) ?? '';
  const title = `${weights} on ${joined([runtime.name ?? runtime.id, runtime.version, how && `(${how})`])}`;
  return [styled('bold', prose(title)), prose(machine)];
}

export function checkLines({ checks }: Pick<Analysis, 'checks'>): string[] {
  const meanings = CHECK_NAMES.map((name) => ({ name, ...CHECK_MEANINGS[checks[name].code] }));
  const words = { passed: 'passed', failed: 'failed', unknown: 'not made', not_applicable: 'not applicable' };
  const tally = Object.entries(words).map(([status, word]) => {
    const number = meanings.filter((meaning) => meaning.status === status).length;
    return number > 0 && `${number} ${word}`;
  });
  const details = meanings.flatMap((meaning) => {
    if (meaning.status === 'failed') return `${meaning.name} failed: ${meaning.reason}. ${meaning.remedy}`;
    return meaning.status === 'unknown' ? `${meaning.name} not made: ${meaning.reason}.` : [];
  });
  return [joined(tally, ', ') ?? '', ...details];
}
