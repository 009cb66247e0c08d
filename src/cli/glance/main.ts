import '../../base/zod';
import { monitor } from './monitor';
import { sessionStart } from './session-start';
import { statusLine } from './status-line';

const COMMANDS: Record<string, () => Promise<void>> = {
  'session-start': sessionStart,
  monitor,
  statusline: statusLine,
};

// A fault here must not disturb the user's session. `doctor` reports it.
COMMANDS[process.argv[2] ?? '']?.().catch((error: Error) => console.error(error.message));
