import * as z from 'zod';

/** A list whose length is checked first. Zod's own `max` reads every item, and keeps an issue for each bad one. */
export function boundedList<Item extends z.ZodType>(item: Item, limit: number) {
  return z.preprocess((value, context) => {
    if (!Array.isArray(value) || value.length <= limit) return value;
    context.addIssue(`has ${value.length} entries, and the limit is ${limit}`);
    return [];
  }, z.array(item));
}
