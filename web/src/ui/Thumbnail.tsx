import { AudioLines, ImageOff } from "lucide-react";
import { useState } from "react";

export function Thumbnail({ src, sound }: { src: string | null; sound?: boolean }) {
  const [failed, setFailed] = useState<string | null>(null);
  const Icon = sound ? AudioLines : ImageOff;
  return (
    <span className="thumbnail">
      {src && src !== failed ? (
        <img className="picture" src={src} alt="" loading="lazy" onError={() => setFailed(src)} />
      ) : (
        <Icon size={26} strokeWidth={1.5} />
      )}
    </span>
  );
}
