// Every run asks git for the lab's own revision, and the tests make hundreds of runs. A worker asks once.
// Other repositories, and the built command, still get a new answer each time.
import { PACKAGE_ROOT } from '../../lab/files/locations.ts';
import { realSystem } from '../../lab/host/system.ts';

const { run } = realSystem;
const answers = new Map<string, ReturnType<typeof run>>();

realSystem.run = (program, args) => {
  if (program !== 'git' || args[1] !== PACKAGE_ROOT) return run(program, args);
  const question = args.join(' ');
  if (!answers.has(question)) answers.set(question, run(program, args));
  return answers.get(question);
};
