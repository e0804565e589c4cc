/** Lower-case words joined by hyphens. An extract's `lab_key` is made with it, so what it gives must never change. */
export function slug(text: string): string {
  return text
    .toLowerCase()
    .replace(/\((r|tm)\)/g, '')
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}

/** An ISO 8601 time as the ids of results begin with it, such as 20260314T092653Z. */
export function timeSlug(isoTime: string): string {
  return isoTime.replace(/[-:]|\.\d+/g, '');
}
