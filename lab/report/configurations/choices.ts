import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import { contrastOf } from '../compare/contrast.ts';
import { dimensionsOf } from '../compare/dimensions.ts';
import { metricIn } from '../compare/figures.ts';
import { AXES, CONDITION_NAMES, type Row } from '../compare/row.ts';
import { spanText } from '../headlines/headline.ts';
import { subjectOf } from '../headlines/ranking.ts';
import { testNamer } from '../labels.ts';
import { timesText } from '../numbers.ts';
import { type Criterion, criteriaOf, haveOneReference, haveSameWeights } from './criteria.ts';
import { type Group, resultOf, testsOf } from './group.ts';

/** Whether another configuration beats this one, and the reasons in words. */
export interface Rank {
  beatenBy: Group | null;
  why: string[];
}

/** Every pair is compared in every test, which grows with the square. Past these sizes no choices are named. */
const MOST_WEIGHED = { configurations: 100, figures: 1000 };
const MOST_TESTS_NAMED = 3;
const MOST_RIVALS_NAMED = 2;
/** Axes that change the work itself. Configurations that differ in one are no alternatives to each other. */
const OF_THE_WORK: readonly string[] = [
  ...CONDITION_NAMES,
  'temperature',
  'max_output_tokens',
  'think',
  'limit',
  'seed',
];

/** What the weighing of one table shares. */
interface Weighing {
  criteria: Criterion[];
  groups: Group[];
  testName(row: Row): string | null;
}

const setUpOf = ({ first }: Group): string =>
  JSON.stringify([AXES.map((axis) => first[axis]), first.runtime_version, first.variant, first.point, first.settings]);

export function isTooManyToWeigh(configurations: number, tests: number): boolean {
  return configurations > MOST_WEIGHED.configurations || configurations * tests > MOST_WEIGHED.figures;
}

function beats(group: Group, other: Group, { criteria }: Weighing): boolean {
  const leads = criteria.map((criterion) => criterion.lead(group, other));
  return !leads.includes('behind') && leads.includes('ahead');
}

/** One phrase for each metric among `criteria`. It names the test unless it holds in all of them. */
function phrasesOf(
  criteria: Criterion[],
  weighing: Weighing,
  phrase: (criterion: Criterion, where: string) => string,
): string[] {
  return groupBy(criteria, ({ id }) => id).map((own) => {
    const [first] = own;
    const all = weighing.criteria.filter(({ id }) => id === first.id).length;
    const names = own.flatMap(({ test }) => (test && weighing.testName(test)) ?? []);
    const where =
      own.length > MOST_TESTS_NAMED
        ? `in ${own.length} of ${all} tests`
        : `${first.test?.case ? 'in' : 'at'} ${names.join(' and ')}`;
    return phrase(first, own.length === all ? '' : ` ${where}`);
  });
}

/** Where it is shown to be ahead of every other configuration that has the figure. */
function superlativesOf(group: Group, weighing: Weighing): Criterion[] {
  return weighing.criteria.filter((criterion) => {
    const others = weighing.groups.filter(
      (other) =>
        other !== group &&
        criterion.value(other) !== undefined &&
        !(criterion.isOfWeights && haveSameWeights(group, other)),
    );
    return others.length > 0 && others.every((other) => criterion.lead(group, other) === 'ahead');
  });
}

/** What it has that `rival` lacks, as the words before and after the rival's name. */
function edgeOver(group: Group, rival: Group, weighing: Weighing): [string, string] {
  const ahead = weighing.criteria.filter((criterion) => criterion.lead(group, rival) === 'ahead');
  const edges = phrasesOf(ahead, weighing, ({ better }, where) => better + where);
  if (edges.length > 0) return [`${edges.slice(0, 2).join(' and ')} than `, ''];
  const isUnscored = !haveSameWeights(group, rival) && !haveOneReference(group, rival);
  return isUnscored
    ? ['may answer better than ', ', as their quality was not compared']
    : ['not shown to be beaten by ', ''];
}

function whyUnbeaten(group: Group, rivals: Group[], weighing: Weighing): string[] {
  const best = superlativesOf(group, weighing);
  const said = phrasesOf(best, weighing, (criterion, where) => {
    const isNamed = where !== '' && best.filter(({ id }) => id === criterion.id).length === 1;
    const test = !isNamed && criterion.test && weighing.testName(criterion.test);
    return `${criterion.best}${where} (${joined([criterion.text(criterion.value(group) ?? 0), test], ' at ')})`;
  });
  const leadsOver = (rival: Group): number =>
    weighing.criteria.filter((criterion) => criterion.lead(rival, group) === 'ahead').length;
  const unanswered = rivals.filter((rival) => !best.some((criterion) => criterion.lead(group, rival) === 'ahead'));
  const strongest = unanswered.sort((a, b) => leadsOver(b) - leadsOver(a)).slice(0, MOST_RIVALS_NAMED);
  const edges = strongest.map((rival) => ({ label: rival.label, words: edgeOver(group, rival, weighing) }));
  const alike = groupBy(edges, ({ words }) => words.join());
  return [...said, ...alike.map((own) => own[0].words.join(own.map(({ label }) => label).join(' and ')))];
}

function whyBeaten(group: Group, winner: Group, weighing: Weighing): string[] {
  const ahead = weighing.criteria.filter((criterion) => criterion.lead(winner, group) === 'ahead');
  return phrasesOf(ahead, weighing, ({ id, test, better }, where) => {
    const ratios = ahead.filter((own) => own.id === id).map(({ value }) => (value(winner) ?? 0) / (value(group) ?? 1));
    return test
      ? `${spanText(ratios, timesText)} the ${subjectOf(id, metricIn([], id)).replace(/^peak /, '')}${where}`
      : better;
  });
}

/**
 * The Pareto front. One configuration beats another if it is shown to be better in one respect, and is no worse in any.
 * A configuration that has no alternative in the table gets no rank.
 */
export function ranksOf(all: readonly Group[]): Map<Group, Rank> {
  const groups = all.filter(({ first }) => first.status === 'completed');
  const tests = testsOf(groups);
  if (isTooManyToWeigh(groups.length, tests.length)) return new Map();
  const rows = groups.flatMap((group) => tests.flatMap((test) => resultOf(group, test) ?? []));
  const varied = dimensionsOf(rows).flatMap(({ name }) => (OF_THE_WORK.includes(name) ? [] : name));
  const weighing = { criteria: criteriaOf(groups, tests, varied), groups, testName: testNamer(rows) };
  const isAlternative = (group: Group, other: Group): boolean =>
    setUpOf(group) !== setUpOf(other) &&
    OF_THE_WORK.every((name) => group.first.cell?.axes[name] === other.first.cell?.axes[name]) &&
    tests.some((test) => {
      const [own, theirs] = [resultOf(group, test), resultOf(other, test)];
      return own && theirs && Object.keys(contrastOf(own, theirs, varied, null).ratios).length > 0;
    });
  const rivals = new Map(groups.map((group) => [group, groups.filter((other) => isAlternative(group, other))]));
  const winners = new Map(
    [...rivals].map(([group, own]) => [group, own.filter((other) => beats(other, group, weighing))]),
  );
  // With a margin, beating is not quite transitive. Only what is unbeaten itself puts another out.
  const winnerOver = (group: Group): Group | undefined =>
    winners.get(group)?.find((other) => winners.get(other)?.length === 0);
  const ranks = new Map<Group, Rank>();
  for (const [group, own] of rivals) {
    if (own.length === 0) continue;
    const winner = winnerOver(group);
    const why = winner
      ? whyBeaten(group, winner, weighing)
      : whyUnbeaten(
          group,
          own.filter((other) => !winnerOver(other)),
          weighing,
        );
    ranks.set(group, {
      beatenBy: winner ?? null,
      why: why.length > 0 ? why : ['it beats all that it can be set against'],
    });
  }
  return ranks;
}
