import type { Peer } from '../../host/port.ts';
import { type ServingProcess, servingProcess } from '../serving-process.ts';
import { type Location, locator, NOWHERE } from './locate.ts';
import type { Approach, Sight, Subject } from './subject.ts';

/** A server at one moment: what it says, and what the system shows of it. */
export interface Observation {
  sight: Sight;
  location: Location;
  process: ServingProcess | undefined;
}

export async function observer(subject: Subject, peer: Peer, approach: Approach): Promise<() => Promise<Observation>> {
  const { settings, system } = approach;
  const isElsewhere = settings.server_host !== undefined || subject.isRelayed;
  const locate = isElsewhere ? undefined : await locator({ peer, program: subject.program, settings, system });
  let path: string | null = null;
  return async () => {
    const sight = await subject.look();
    path = sight.path ?? path;
    const location = (await locate?.({ path, requested: subject.requested?.file })) ?? NOWHERE;
    return { sight, location, process: location.pid === null ? undefined : await servingProcess(location.pid, system) };
  };
}
