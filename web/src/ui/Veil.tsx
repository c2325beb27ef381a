import { Eye, EyeOff } from "lucide-react";
import { useState } from "react";
import { usePreferences } from "../lib/preferences";
import { useHotkeys } from "../lib/useHotkeys";
import { Key } from "./Key";

/** Every `.picture` inside an element with this `className` is blurred until it is revealed. */
export function useVeil() {
  const { blur } = usePreferences();
  const [flipped, setFlipped] = useState(false);
  const veiled = blur !== flipped;
  return { veiled, className: veiled ? "veiled" : "", toggle: () => setFlipped(!flipped) };
}

export type Veil = ReturnType<typeof useVeil>;

export function VeilButton({ veil }: { veil: Veil }) {
  useHotkeys({ r: veil.toggle });
  return (
    <button aria-keyshortcuts="R" onClick={veil.toggle}>
      {veil.veiled ? <Eye size={16} /> : <EyeOff size={16} />}
      {veil.veiled ? "Reveal" : "Blur"}
      <Key>R</Key>
    </button>
  );
}
