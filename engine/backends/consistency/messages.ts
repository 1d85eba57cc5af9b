// What the user is told about an RDD that gives other records when it is computed again.

const because = (name: string): string =>
  `${name} gave other records when a partition was computed again, as happens with randomUUID or the clock.`;

const remedy = (name: string): string => `Call checkpoint() on ${name} and run an action on it before you use it.`;

export const changedNotice = (name: string): string =>
  `${because(name)} No job mixes the two versions, but results that you already have came from the old one. ` +
  "checkpoint() keeps an RDD the same.";

export const effectsError = (name: string): Error =>
  new Error(`${because(name)} The action may have acted on the old ones, so it was not run again. ${remedy(name)}`);

export const checkpointError = (name: string, checkpoint: string): Error =>
  new Error(
    `${because(name)} The checkpoint of ${checkpoint} was made from the old ones, and this job would mix the two. ` +
      `${remedy(name)} Then define ${checkpoint} again.`,
  );

export const keepsChangingError = (name: string, submissions: number): Error =>
  new Error(`${because(name)} The job was started ${submissions} times, and lost data each time. ${remedy(name)}`);
