import { spawn } from 'node:child_process';
import { once } from 'node:events';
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
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, locale: 'en-GB', ...options });
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(url);
  return { page, errors };
}
