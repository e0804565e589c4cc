import { orNull } from '../../base/errors.ts';
import type { System } from '../system.ts';

/** What a machine answered, line by line, under what it was asked: `readProc meminfo`, `run sw_vers`. */
export type Transcript = Record<string, string[]>;

const OS_QUESTIONS = ['type', 'release', 'machine', 'cpus', 'loadavg', 'totalmem', 'freemem'] as const;
const NO_ANSWERS = { type: '', release: '', machine: '', cpus: [], loadavg: [], totalmem: 0, freemem: 0 };

/** Outside the system's own folders only the last name counts, as the rest differs from user to user. */
const nameOf = (path: string): string =>
  /^\/(sys|proc|dev|etc)\b/.test(path) ? path : (path.split(/[/\\]/).at(-1) ?? '');

const commandOf = (program: string, args: readonly string[]): string => ['run', nameOf(program), ...args].join(' ');

function osWith(answer: (question: (typeof OS_QUESTIONS)[number]) => unknown): System['os'] {
  return Object.fromEntries(OS_QUESTIONS.map((name) => [name, () => answer(name)])) as System['os'];
}

/** `system`, with the first answer to each question written to `transcript`. */
export function recording(system: System, transcript: Transcript): System {
  const note =
    <T>(question: string, textOf: (answer: T) => string | null) =>
    (answer: T): T => {
      const text = textOf(answer);
      if (text !== null) transcript[question] ??= text.split('\n');
      return answer;
    };
  const text = (question: string) => note<string | null>(question, (answer) => answer);
  const json = <T>(question: string) => note<T>(question, (answer) => JSON.stringify(answer, null, 1));
  return {
    ...system,
    os: osWith((name) => json(`os ${name}`)(system.os[name]())),
    run: (program, args) =>
      system.run(program, args).then(note(commandOf(program, args), ({ stdout }) => stdout || null)),
    readFile: (path) => system.readFile(path).then(text(`readFile ${nameOf(path)}`)),
    readProc: (path) => text(`readProc ${path}`)(system.readProc(path)),
    readProcLink: (path) => text(`readProcLink ${path}`)(system.readProcLink(path)),
    list: (folder) => system.list(folder).then(note(`list ${nameOf(folder)}`, (names) => names.join('\n') || null)),
    identify: (path) =>
      system.identify(path).then(note(`identify ${nameOf(path)}`, (file) => (file instanceof Object ? 'found' : null))),
    inventory: async (topic) => {
      const answer = await system.inventory(topic);
      return json<typeof answer>(`inventory ${topic}`)(answer);
    },
  };
}

/** A machine that knows only what is in `transcript`, and runs nothing. */
export function replaying(platform: NodeJS.Platform, transcript: Transcript): System {
  const text = (question: string): string | null => transcript[question]?.join('\n') ?? null;
  const json = (question: string) => orNull(() => JSON.parse(text(question) ?? ''));
  return {
    platform,
    os: osWith((name) => json(`os ${name}`) ?? NO_ANSWERS[name]),
    async run(program, args) {
      const stdout = text(commandOf(program, args));
      return { stdout: stdout ?? '', stderr: '', succeeded: stdout !== null };
    },
    start: () => async () => {},
    readFile: async (path) => text(`readFile ${nameOf(path)}`),
    readProc: (path) => text(`readProc ${path}`),
    readProcLink: (path) => text(`readProcLink ${path}`),
    list: async (folder) => transcript[`list ${nameOf(folder)}`] ?? [],
    identify: async (path) => (transcript[`identify ${nameOf(path)}`] ? { device: 0n, inode: 0n } : 'missing'),
    inventory: async (topic) => json(`inventory ${topic}`),
  };
}
