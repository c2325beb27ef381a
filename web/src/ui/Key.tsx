import { usePreferences } from "../lib/preferences";

/** The hint on a button. Screen readers get `aria-keyshortcuts` instead. */
export function Key({ children }: { children: string }) {
  return usePreferences().shortcuts && <kbd aria-hidden>{children}</kbd>;
}
