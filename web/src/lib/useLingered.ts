import { useEffect, useState } from "react";

const LINGER_MS = 400;

/** True once the user has stayed a moment: costly requests aren't made for what is skipped past. */
export function useLingered(): boolean {
  const [lingered, setLingered] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLingered(true), LINGER_MS);
    return () => clearTimeout(timer);
  }, []);
  return lingered;
}
