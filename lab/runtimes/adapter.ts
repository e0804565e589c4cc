import type { Config, Sampling } from '../record/generated/config.ts';
import type { CustomMetric, RuntimeIdentity } from '../record/generated/identity.ts';
import type { Settings } from '../record/generated/settings.ts';
import type { OpenRuntime } from './runtime.ts';
import type { ServerKind } from './server/contract.ts';
import type { SettingGroup } from './settings.ts';

/** Settings that tune a runtime as another run's was, with a caveat where that is not fully possible. */
export interface Tuning {
  settings?: Settings;
  caveat?: string;
}

/** What a runtime's folder tells the rest of the lab. Every command loads it, so it imports heavy code lazily. */
export interface Adapter {
  /** The settings that it takes beyond those that every runtime does. */
  settings: SettingGroup[];
  open: OpenRuntime;
  /** For a runtime that is reached over HTTP. */
  server?: ServerKind;
  /** It starts a process for each request, so nothing stays loaded or cached between them. */
  startsPerRequest?: boolean;
  /** Its `promptCache` is `switchable`, which a plan must know before the runtime is opened. */
  canSkipCache?: boolean;
  /** The model reference that it publishes is a repository on the hub. */
  namesModelByRepository?: boolean;
  /** For a runtime that the lab can start: whether its program is on the PATH, or can be built. */
  isInstalled?(): Promise<boolean>;
  /** The form of the weights that the lab starts it on. */
  weights?: 'gguf' | 'checkpoint';
  /** Throws for settings that contradict each other. */
  checkSettings?(settings: Settings): void;
  /** A cell's settings without those that it shares with other cells of an experiment and has no use for. */
  withoutIdleSettings?(settings: Settings): Settings;
  /** The settings that were given and will not reach the runtime. */
  unsentSettings?(settings: Settings, sampling: Sampling): NonNullable<Config['unsent_settings']>;
  /** The metrics that it may add to the built-in ones. */
  metrics?(settings: Settings): Promise<CustomMetric[]>;
  /** For `reproduce`: how to repeat the drafting and the streaming of experts that a run of this runtime published. */
  tuningOf?(original: RuntimeIdentity, draftLayer?: string): Tuning[];
}
