import { button } from './dom.mjs';

const THEME_KEY = 'agent-canary-theme';

/** Applies the reader's earlier choice, and gives the button that changes it. */
export function themeButton() {
  const { style } = document.documentElement;
  const saved = withStorage((storage) => storage.getItem(THEME_KEY));
  if (saved === 'light' || saved === 'dark') style.colorScheme = saved;
  return button('button.theme', 'Light / dark', () => {
    const isDark = style.colorScheme
      ? style.colorScheme === 'dark'
      : matchMedia('(prefers-color-scheme: dark)').matches;
    style.colorScheme = isDark ? 'light' : 'dark';
    withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
  });
}

/**
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    // A sandboxed viewer or a strict browser refuses it. The choice then lasts until the page is left.
    return undefined;
  }
}
