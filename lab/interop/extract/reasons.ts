/** Gives each null value the sibling `<key>_reason` that the format allows. */
export function withReasons<T extends object>(
  values: T,
  reasons: string | Partial<Record<keyof T, string>>,
  otherwise?: string,
): T {
  const explained: Record<string, unknown> = {};
  for (const key in values) {
    explained[key] = values[key];
    if (values[key] !== null) continue;
    const reason = typeof reasons === 'string' ? reasons : (reasons[key] ?? otherwise);
    if (reason !== undefined) explained[`${key}_reason`] = reason;
  }
  return explained as T;
}
