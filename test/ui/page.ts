import type { BrowserContext, Locator, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

/** Runs a command on the server behind the page, and gives its reply with strings as latin1. */
export type Call = (...command: unknown[]) => Promise<unknown>;

export const PATIENCE = { timeout: 30_000, interval: 200 };

/** The test fails if the page throws, breaks its content policy or asks any other origin for something. */
export async function openPage(profile: BrowserContext, url: string, hash = ''): Promise<Page> {
  const page = await profile.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error.stack)));
  page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(`${url}#/${hash}`);
  await page.getByRole('main').waitFor();
  return page;
}

/** Waits until an element's text, with its white space made single spaces, has this. */
export async function sees(where: Locator, text: string | RegExp): Promise<void> {
  const textOf = async () => (await where.allInnerTexts()).join(' ').replace(/\s+/g, ' ');
  await expect.poll(textOf, PATIENCE).toMatch(text);
}

export function press(where: Page | Locator, name: string): Promise<void> {
  return where.getByRole('button', { name, exact: true }).first().click();
}

/** Opens a key by its address, and gives its panel. The name is latin1. */
export async function openKey(page: Page, name: string): Promise<Locator> {
  await page.goto(`${page.url().split('#')[0]}#/keys?${new URLSearchParams({ key: name })}`);
  const panel = page.getByRole('region', { name: 'Key', exact: true });
  if (/^[\w:{}]+$/.test(name)) await panel.getByRole('heading', { name, exact: true }).waitFor();
  return panel;
}

/** Fills in the open dialog, presses one of its buttons, and waits for it to close. */
export async function submit(page: Page, action: string, fields: Record<string, string> = {}): Promise<void> {
  const dialog = page.getByRole('dialog');
  for (const [name, text] of Object.entries(fields))
    await dialog.getByRole('textbox', { name, exact: true }).fill(text);
  await press(dialog, action);
  await expect.poll(() => dialog.allInnerTexts(), PATIENCE).toEqual([]);
}

/** Types a line into the console. */
export async function enter(page: Page, line: string): Promise<void> {
  await page.getByRole('combobox', { name: 'Command' }).fill(line);
  await page.keyboard.press('Enter');
}
