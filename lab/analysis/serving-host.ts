import type { HostSnapshot, PublicRecord } from '../record/generated/detail.ts';

type Placed = Pick<PublicRecord, 'identity' | 'host'>;

/** The machine that ran the model. The client's hardware is never taken for a server's. */
export function servingHost({ identity, host }: Placed): HostSnapshot | null {
  return identity.placement.where === 'local' ? host : identity.placement.declared_host;
}

/** The serving machine, if its passing state was seen: a declared snapshot is of some other moment. */
export function observedHost({ identity, host }: Placed): HostSnapshot | null {
  return identity.placement.where === 'local' ? host : null;
}
