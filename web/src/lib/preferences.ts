import { useSyncExternalStore } from "react";

export interface Preferences {
  blur: boolean;
  shortcuts: boolean;
  theme: "system" | "light" | "dark";
}

const KEY = "seenit";
const listeners = new Set<() => void>();
let current: Preferences = {
  blur: true,
  shortcuts: true,
  theme: "system",
  ...JSON.parse(localStorage.getItem(KEY) ?? "{}"),
};
document.documentElement.dataset.theme = current.theme;

export function setPreferences(change: Partial<Preferences>) {
  current = { ...current, ...change };
  localStorage.setItem(KEY, JSON.stringify(current));
  document.documentElement.dataset.theme = current.theme;
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const usePreferences = () => useSyncExternalStore(subscribe, () => current);
