import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram } from '../../src/process/locate';
import { SERVER } from './world';

/** Starts `ccg-mcp dashboard` in the project, until the world closes. */
export async function openDashboard(world, script = SERVER) {
  const child = spawn(process.execPath, [script, 'dashboard'], {
    cwd: world.project,
    env: world.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  world.onClose(() => child.kill());
  const url = String((await once(child.stdout, 'data'))[0]).trim();
  const { origin, search, port } = new URL(url);
  const api = (path) => `${origin}/api/${path}${search}`;
  const [{ key }] = await (await fetch(api('projects'))).json();
  return { url, port, key, api };
}

/** A page that records its errors, policy violations among them. */
export async function openPage(world, url, options = {}) {
  const browser = await chromium.launch({
    executablePath: findProgram('chromium', process.env),
    env: { HOME: world.home },
  });
  world.onClose(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, locale: 'en-GB', ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(url);
  return { page, errors };
}

/** The page of one run. */
export async function openRun(world, run, options = {}) {
  const { url, key } = await openDashboard(world);
  const address = `${url}#/${key}/runs/${run}`;
  return { address, ...(await openPage(world, address, options)) };
}

export const sees = (page, text) => page.locator('main').getByText(text).first().waitFor();
export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();

export async function decide(page, name, text = undefined) {
  await press(page, name);
  if (text) await page.getByRole('textbox').fill(text);
  await press(page.getByRole('dialog'), name);
}

/** Adds reads of `file-0` and so on to a run's first step. */
export function padTrail(world, run, count) {
  const file = join(world.state, 'runs', run, 'trail.jsonl');
  const origin = JSON.parse(world.read(file).split('\n')[0]);
  const line = (n) =>
    JSON.stringify({ ...origin, event: { type: 'tool_start', id: `${n}`, label: `Read: file-${n}` } });
  appendFileSync(file, Array.from({ length: count }, (_, n) => `${line(n)}\n`).join(''));
}
