// Imported before any schema is made. Most of ours are used a few times, so compiling them only slows start-up.
import * as z from 'zod';

z.config({ jitless: true });
