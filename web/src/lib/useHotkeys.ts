import { useEffect, useEffectEvent, type MouseEvent } from "react";
import { usePreferences } from "./preferences";

const TYPING = "textarea, select, dialog, input:not([type=range], [type=checkbox], [type=file])";
const PRESSABLE = "button, summary, input:not([type=range])";

/** Single keys, by their lower-case `KeyboardEvent.key`. A key held down acts once. */
export function useHotkeys(actions: Record<string, (() => void) | false | undefined>) {
  const { shortcuts } = usePreferences();
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as Element;
    const action = actions[event.key?.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest(TYPING) || (event.key === " " && target.closest(PRESSABLE))) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
  useEffect(() => {
    if (!shortcuts) return;
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [shortcuts]);
}

/** After a click with a mouse, Space should play, not press the same button again. */
export function releaseButton({ detail, target }: MouseEvent) {
  if (detail) (target as Element).closest("button")?.blur();
}
